package history

import (
	"strconv"
	"strings"

	"github.com/relic-sync/relic-sync/internal/model/brain"
	"github.com/relic-sync/relic-sync/internal/model/plain"
	"github.com/relic-sync/relic-sync/internal/model/statement"
)

// Message is a commit's message. The fields after Details are its trailers.
type Message struct {
	Subject string
	// Details has a line for each path of a commit that changes several.
	Details []string
	// Machine is the laptop's name and Replica its state id. Merges and repairs have neither.
	Machine, Replica string
	// Version is that of the relic-sync on that laptop. The first release does not give it.
	Version string
	// Rules is the rules version of the relic-sync that made the commit; 0 if something else did.
	Rules int
	// Approved paths were changed by the owner, Scratch paths deleted as scratch, Moved paths made by a move.
	Approved, Scratch, Moved []string
	// Checkout paths were changed by another git checkout, inside the brain or around it.
	Checkout []string
	// Finished paths had a half-written line in an earlier commit, which this one completes or takes out.
	Finished []string
	// Losses are what a host that curates was allowed to drop.
	Losses []Loss
	// Forgot is set if the owner wants what the commit takes out to stay out.
	Forgot statement.Reach
	// Repairs is the commit whose illegal changes this one takes back.
	Repairs brain.ID
}

const (
	machineTrailer  = "Relic-Machine"
	replicaTrailer  = "Relic-Replica"
	versionTrailer  = "Relic-Version"
	rulesTrailer    = "Relic-Rules"
	approvedTrailer = "Relic-Approved"
	scratchTrailer  = "Relic-Scratch"
	movedTrailer    = "Relic-Moved"
	checkoutTrailer = "Relic-Checkout"
	finishedTrailer = "Relic-Finished"
	lostTrailer     = "Relic-Lost"
	forgotTrailer   = "Relic-Forgot"
	repairsTrailer  = "Relic-Repairs"
)

func (m Message) String() string {
	var text strings.Builder
	text.WriteString(plain.Cut(plain.Line(m.Subject), 200) + "\n\n")
	for _, detail := range m.Details {
		text.WriteString("- " + plain.Line(detail) + "\n")
	}
	if len(m.Details) > 0 {
		text.WriteString("\n")
	}
	trailer := func(key string, values ...string) {
		for _, value := range values {
			if value != "" {
				text.WriteString(key + ": " + quoteIfOdd(value) + "\n")
			}
		}
	}
	trailer(machineTrailer, m.Machine)
	trailer(replicaTrailer, m.Replica)
	trailer(versionTrailer, m.Version)
	trailer(rulesTrailer, strconv.Itoa(m.Rules))
	trailer(approvedTrailer, m.Approved...)
	trailer(scratchTrailer, m.Scratch...)
	trailer(movedTrailer, m.Moved...)
	trailer(checkoutTrailer, m.Checkout...)
	trailer(finishedTrailer, m.Finished...)
	for _, loss := range m.Losses {
		trailer(lostTrailer, strconv.Itoa(loss.Lines)+" "+loss.Path)
	}
	trailer(forgotTrailer, string(m.Forgot))
	if !m.Repairs.IsZero() {
		trailer(repairsTrailer, m.Repairs.String())
	}
	return text.String()
}

// quoteIfOdd keeps a file name from ending its trailer or starting another.
func quoteIfOdd(value string) string {
	if quoted := strconv.Quote(value); quoted[1:len(quoted)-1] != value || strings.TrimSpace(value) != value {
		return quoted
	}
	return value
}

// ParseMessage reads any commit's message. Trailers count only in the last paragraph.
func ParseMessage(text string) Message {
	paragraphs := strings.Split(strings.TrimSpace(text), "\n\n")
	var m Message
	m.Subject, _, _ = strings.Cut(paragraphs[0], "\n")
	if len(paragraphs) == 1 {
		return m
	}
	for line := range strings.SplitSeq(paragraphs[len(paragraphs)-1], "\n") {
		key, value, _ := strings.Cut(line, ": ")
		if unquoted, err := strconv.Unquote(value); err == nil && value[0] == '"' {
			value = unquoted
		}
		m.setTrailer(key, value)
	}
	if m.Rules > 0 && len(paragraphs) == 3 {
		for line := range strings.SplitSeq(paragraphs[1], "\n") {
			m.Details = append(m.Details, strings.TrimPrefix(line, "- "))
		}
	}
	return m
}

func (m *Message) setTrailer(key, value string) {
	switch key {
	case machineTrailer:
		m.Machine = value
	case replicaTrailer:
		m.Replica = value
	case versionTrailer:
		m.Version = value
	case rulesTrailer:
		m.Rules, _ = strconv.Atoi(value)
	case approvedTrailer:
		m.Approved = append(m.Approved, value)
	case scratchTrailer:
		m.Scratch = append(m.Scratch, value)
	case movedTrailer:
		m.Moved = append(m.Moved, value)
	case checkoutTrailer:
		m.Checkout = append(m.Checkout, value)
	case finishedTrailer:
		m.Finished = append(m.Finished, value)
	case lostTrailer:
		count, path, _ := strings.Cut(value, " ")
		lines, _ := strconv.Atoi(count)
		m.Losses = append(m.Losses, Loss{Path: path, Lines: lines})
	case forgotTrailer:
		m.Forgot = statement.Reach(value)
	case repairsTrailer:
		m.Repairs, _ = brain.ParseID(value)
	}
}

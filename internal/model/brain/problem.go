package brain

import (
	"errors"
	"strings"
	"unicode"
)

// Problem is something wrong that the user can cure: with one path, which does not stop the others, or with the
// whole brain. It is an error that errors.Is matches with its Kind, also after it has crossed the socket.
type Problem struct {
	Path string `json:"path"`
	// Message is the cause and the cure in one text.
	Message string      `json:"message"`
	Kind    ProblemKind `json:"kind,omitempty"`
	Cause   string      `json:"cause,omitempty"`
	Cure    string      `json:"cure,omitempty"`
}

// ProblemKind is the sort of a Problem. Its values are stored, sent to other releases and shown in JSON.
type ProblemKind string

// What stops a whole brain.
const (
	NotSetUp   ProblemKind = "not set up"
	FolderAway ProblemKind = "folder away"
	Damaged    ProblemKind = "damaged"
	DiskFull   ProblemKind = "disk full"
	// Left is a brain that the owner has left, until init takes it up again.
	Left ProblemKind = "left"
	// BadState is a state folder, config or key that cannot be used.
	BadState ProblemKind = "bad state"
	// ServiceFault is a service that cannot start, or cannot be worked with.
	ServiceFault ProblemKind = "service fault"
)

// RemoteRefused is a remote that answers, but takes no push, or holds what cannot be read.
const RemoteRefused ProblemKind = "remote refused"

// What keeps one path from syncing.
const (
	// Unsyncable is a name, a size or a sort of file that a brain or this disk cannot hold.
	Unsyncable ProblemKind = "unsyncable"
	// Inaccessible is a file that could not be read, written or removed.
	Inaccessible ProblemKind = "inaccessible"
	// WouldExpose is a change that would let private files or a credential out.
	WouldExpose ProblemKind = "would expose"
)

// Why a request is refused. The owner can be asked about all but BadRequest, and the request sent again.
const (
	BadRequest       ProblemKind = "bad request"
	OtherSoul        ProblemKind = "soul"
	OtherBrain       ProblemKind = "blend"
	PublicRemote     ProblemKind = "public"
	NeedsCredentials ProblemKind = "credentials"
)

func (k ProblemKind) Error() string { return string(k) }

// NewProblem puts the cure after the cause: as a clause, as a sentence if it starts with a capital,
// or on a line of its own if the cause has several lines or a full stop.
func NewProblem(kind ProblemKind, path, cause, cure string) Problem {
	between := "; "
	if cure == "" {
		between = ""
	} else if isSentence := unicode.IsUpper(rune(cure[0])); isSentence {
		if between = ". "; strings.Contains(cause, "\n") || strings.HasSuffix(cause, ".") {
			between = "\n"
		}
	}
	return Problem{Path: path, Message: cause + between + cure, Kind: kind, Cause: cause, Cure: cure}
}

// Refuse is the problem of a request that cannot be carried out as it was made.
func Refuse(path, cause, cure string) error { return NewProblem(BadRequest, path, cause, cure) }

// ProblemOf returns the first Problem in err, with all of err's text as its Message. Any other error is a cause alone.
func ProblemOf(err error) Problem {
	problem, found := errors.AsType[Problem](err)
	if problem.Message = err.Error(); !found {
		problem.Cause = problem.Message
	}
	return problem
}

func (p Problem) Error() string { return p.Message }

// Is matches the problem's kind.
func (p Problem) Is(target error) bool { return target == p.Kind }

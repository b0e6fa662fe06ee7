package secrets

import (
	"bytes"
	"slices"
	"strings"
)

const (
	mostAuthority                   = 400 // bytes of user:password@host
	leastPassword                   = 4
	leastPortDigits, mostPortDigits = 2, 5
)

// readURLPassword takes the password of scheme://user:password@host.
// The scan goes on right after the prefix, since the user name may be a token.
func readURLPassword(text []byte, start, body int) ([]span, int) {
	if start == 0 || !isAlnum(text[start-1]) {
		return nil, 0
	}
	end := runEnd(text[:min(body+mostAuthority, len(text))], body, "-._~%!$&'()*+,;=:@#?^{}[]|")
	user, rest, _ := bytes.Cut(text[body:end], []byte(":"))
	if len(rest) == 0 || bytes.ContainsAny(user, "?#[,;|)") {
		return nil, 0
	}
	// Passwords and user names are often pasted with a bare @ in them.
	from, at := end-len(rest), bytes.LastIndexByte(rest, '@')
	password := rest[:max(at, 0)]
	switch {
	case startsWithPort(password), len(password) >= leastPassword && isStandInPassword(user, password):
		return nil, 0
	case len(password) >= leastPassword && at < len(rest)-1:
		return whole("URL password", from, from+at), 0
	case end == len(text) && !isPort(rest) && !hasExpansion(rest):
		return unfinished("URL password", text, from), 0
	}
	return nil, 0
}

// isPort recognises what ends host:8080, host:PORT and the like, with any punctuation around it.
func isPort(rest []byte) bool {
	port := bytes.TrimFunc(rest, func(c rune) bool { return !isAlnum(byte(c)) })
	isNumber := len(bytes.TrimLeft(port, "0123456789")) == 0 && len(port) >= leastPortDigits && len(port) <= mostPortDigits
	return isNumber || bytes.EqualFold(port, []byte("port")) || startsWithPort(rest)
}

// startsWithPort recognises host:8080?to=me@example.org, where the @ is past the host.
func startsWithPort(password []byte) bool {
	rest := bytes.TrimLeft(password, "0123456789")
	digits := len(password) - len(rest)
	return digits >= leastPortDigits && digits <= mostPortDigits && len(rest) > 0 && strings.IndexByte("?#,;|)]'", rest[0]) >= 0
}

// isStandInPassword recognises variables, masks, a manual's "password" and defaults such as guest:guest.
func isStandInPassword(user, password []byte) bool {
	if bytes.Equal(user, password) || isVariable(password) {
		return true
	}
	lower := bytes.ToLower(password)
	if len(bytes.Trim(lower, "x*.-_#")) == 0 || containsAny(lower, "xxxx", "***", "...", "example", "redacted", "placeholder") {
		return true
	}
	if slices.Contains([]string{"changeme", "test", "x-oauth-basic", "port"}, string(lower)) {
		return true
	}
	onlyWords := runEnd(lower, 0, "_-") == len(lower) && !slices.ContainsFunc(lower, isDigit)
	return onlyWords && containsAny(lower, "pass", "pwd", "secret", "token", "key", "your")
}

func hasExpansion(password []byte) bool {
	return containsAny(password, "${", "$(", "%(", "#{", "{{", "$env:")
}

func isVariable(password []byte) bool {
	first, last := password[0], password[len(password)-1]
	name := password[1:]
	return first == '{' && last == '}' || first == '[' && last == ']' || first == '%' && last == '%' ||
		hasExpansion(password) ||
		first == '$' && runEnd(name, 0, "_") == len(name) && (!isMixedCase(name) || !slices.ContainsFunc(name, isDigit))
}

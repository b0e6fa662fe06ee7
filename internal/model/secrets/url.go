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
	authority := text[body:end]
	colon, first := bytes.IndexByte(authority, ':'), bytes.IndexByte(authority, '@')
	if colon < 0 || first < 0 {
		return nil, 0
	}
	// Passwords and user names are often pasted with a bare @ in them.
	at := bytes.LastIndexByte(authority, '@')
	if at < colon || at == len(authority)-1 {
		return nil, 0
	}
	user, password := authority[:colon], authority[colon+1:at]
	if bytes.ContainsAny(user, "?#[,;|)") || startsWithPort(password) || isStandInPassword(user, password) {
		return nil, 0
	}
	return []span{{"URL password", body + colon + 1, body + at}}, 0
}

// startsWithPort recognises host:8080?to=me@example.org, where the @ is past the host.
func startsWithPort(password []byte) bool {
	rest := bytes.TrimLeft(password, "0123456789")
	digits := len(password) - len(rest)
	return digits >= leastPortDigits && digits <= mostPortDigits && len(rest) > 0 && strings.IndexByte("?#,;|)]'", rest[0]) >= 0
}

// isStandInPassword recognises variables, masks, a manual's "password" and defaults such as guest:guest.
func isStandInPassword(user, password []byte) bool {
	if len(password) < leastPassword || bytes.Equal(user, password) || isVariable(password) {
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

func isVariable(password []byte) bool {
	first, last := password[0], password[len(password)-1]
	name := password[1:]
	return first == '{' && last == '}' || first == '[' && last == ']' || first == '%' && last == '%' ||
		containsAny(password, "${", "$(", "%(", "#{", "{{", "$env:") ||
		first == '$' && runEnd(name, 0, "_") == len(name) && (!isMixedCase(name) || !slices.ContainsFunc(name, isDigit))
}

package secrets

import "bytes"

// This file has the readers of tokens that come in parts.

const leastJWTPart = 16

// readJWT takes a signed JSON Web Token. Any JSON in base64 starts as it does, so it is known only by its second part.
func readJWT(text []byte, start, _ int) ([]span, int) {
	if !startsWord(text, start) {
		return nil, 0
	}
	return jwtFrom("JSON Web Token", text, start, start)
}

// jwtFrom reads the JWT at header, of a credential that begins at start.
func jwtFrom(kind string, text []byte, start, header int) ([]span, int) {
	dot := runEnd(text, header, "_-")
	if dot-header < leastJWTPart || !hasPrefix(text[dot:], ".eyJ") {
		return nil, dot
	}
	claimsEnd := runEnd(text, dot+1, "_-")
	end := claimsEnd
	if hasPrefix(text[end:], ".") {
		end = runEnd(text, end+1, "_-")
	}
	signature := text[min(claimsEnd+1, end):end]
	switch {
	case len(signature) >= leastJWTPart && !isPlaceholder(signature) && !hasPrefix(text[dot+1:], manualClaims):
		// Markdown's emphasis may follow.
		return whole(kind, start, claimsEnd+1+len(bytes.TrimRight(signature, "_"))), end
	case end == len(text) && len(signature) < leastJWTPart && !startsAsPlaceholder(signature):
		return unfinished(kind, text, start), end
	}
	return nil, dot
}

// manualClaims is {"sub":"1234567890", as in the sample that most manuals show.
const manualClaims = "eyJzdWIiOiIxMjM0NTY3ODkwI"

// readGitHubAppToken takes ghs_APPID_JWT.
func readGitHubAppToken(text []byte, start, body int) ([]span, int) {
	header := runEnd(text, body, "") + 1
	if header == body+1 || !hasPrefix(text[header-1:], "_") {
		return nil, 0
	}
	if begun := min(len(text)-header, len("eyJ")); !hasPrefix(text[header:], "eyJ"[:begun]) {
		return nil, 0
	}
	// The prefix says what is coming, so any start of the JWT counts.
	found, resume := jwtFrom("GitHub token", text, start, header)
	if rest := text[resume:]; found == nil && isDigit(text[body]) && len(rest) < len(".eyJ") && string(rest) == ".eyJ"[:len(rest)] {
		return unfinished("GitHub token", text, start), len(text)
	}
	return found, resume
}

const leastBotDigits, mostBotDigits, telegramRest = 5, 16, 33

// readTelegramToken takes a bot's number, a colon and its secret. In the API's addresses "bot" is glued to the number.
func readTelegramToken(text []byte, colon, body int) ([]span, int) {
	start := colon
	for start > 0 && colon-start <= mostBotDigits && isDigit(text[start-1]) {
		start--
	}
	if digits := colon - start; digits < leastBotDigits || digits > mostBotDigits {
		return nil, 0
	}
	// The digits that end an escape such as \u3002 are no part of the number.
	if escape := bytes.LastIndex(text[max(start-len(`\u000`), 0):start], []byte(`\u`)); escape >= 0 {
		start = max(start-len(`\u000`), 0) + escape + len(`\u0000`)
	}
	return token{kind: "Telegram bot token", extra: "_-", least: telegramRest, most: telegramRest + 1, distinctive: true, startsCodes: true}.read(text, start, body)
}

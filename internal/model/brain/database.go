package brain

import "bytes"

// DatabaseHeader is how every SQLite database starts.
const DatabaseHeader = "SQLite format 3\x00"

// IsDatabase reports whether a file that starts with these bytes is a database.
func IsDatabase(data []byte) bool { return bytes.HasPrefix(data, []byte(DatabaseHeader)) }

package profile

import _ "embed"

var (
	//go:embed starter/SOUL.md
	starterSoul []byte
	//go:embed starter/USER.md
	starterUser []byte
	//go:embed starter/MEMORY.md
	starterMemory []byte
)

// Starter returns, by path, the files of the brain that an empty folder begins with. Every line is a placeholder,
// so it may be filled in or replaced freely, and gives way to a real brain that it is joined with.
func Starter() map[string][]byte {
	return map[string][]byte{"SOUL.md": starterSoul, "USER.md": starterUser, "MEMORY.md": starterMemory}
}

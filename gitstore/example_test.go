package gitstore_test

import (
	"fmt"
	"log"
	"os"
	"time"

	"github.com/relic-sync/relic-sync/gitstore"
)

func Example() {
	folder, err := os.MkdirTemp("", "gitstore")
	check(err)
	defer os.RemoveAll(folder)

	repo, err := gitstore.Init(gitstore.OS, folder)
	check(err)
	defer repo.Close()

	// Objects are staged, Flush stores them, and only then may a ref name them.
	blob, err := repo.PutBlob([]byte("- Likes tea\n"))
	check(err)
	tree, err := repo.EditTree(gitstore.ID{}, gitstore.Edits{"MEMORY.md": {ID: blob}})
	check(err)
	commit, err := repo.PutCommit(gitstore.Commit{Tree: tree, Author: "Wren", Time: time.Now(), Message: "First memory\n"})
	check(err)
	check(repo.Flush(commit))
	check(repo.SetRef(gitstore.Branch, gitstore.ID{}, commit))

	check(repo.Tree(tree).Walk("", func(path string, file gitstore.File) error {
		text, err := repo.ReadBlob(file.ID)
		fmt.Printf("%s: %s", path, text)
		return err
	}))
	// Output: MEMORY.md: - Likes tea
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

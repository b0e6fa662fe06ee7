package rig

import (
	"math/rand/v2"
	"strings"
)

// Talker makes seeded text that compresses about as prose does.
type Talker struct {
	*rand.Rand
	vocabulary []string
}

// NewTalker gives the same words for the same seed and stream.
func NewTalker(seed, stream uint64) Talker {
	const letters = "etaoinshrdlucmfwyp"
	t := Talker{Rand: rand.New(rand.NewPCG(seed, stream))}
	for range 4000 {
		word := make([]byte, 2+t.IntN(8))
		for i := range word {
			word[i] = letters[t.IntN(len(letters))]
		}
		t.vocabulary = append(t.vocabulary, string(word))
	}
	return t
}

// Words returns count words, parted by spaces.
func (t Talker) Words(count int) string {
	words := make([]string, count)
	for i := range words {
		words[i] = t.vocabulary[t.IntN(len(t.vocabulary))]
	}
	return strings.Join(words, " ")
}

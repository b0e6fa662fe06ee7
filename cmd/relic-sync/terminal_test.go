package main

import (
	"context"
	"io"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestCtrlCAtAQuestionIsANo(t *testing.T) {
	ctx, interrupt := context.WithCancel(t.Context())
	interrupt()
	_, err := (&cli{errOut: io.Discard}).await(ctx, "Go on?", func() []byte {
		<-t.Context().Done()
		return nil
	})
	assert.ErrorIs(t, err, errDeclined)
}

// Package owner plans the owner's changes. Each planner reads a view of the history and returns an amendment;
// none touches the folder or moves a ref.
package owner

// Nothing is the error of a plan that has nothing to do. Its text says why.
type Nothing string

func (n Nothing) Error() string { return string(n) }

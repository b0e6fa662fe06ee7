package transport

// findAgent has nothing to find: ssh knows the fixed pipe on which the agent of Windows listens.
func findAgent() string { return "" }

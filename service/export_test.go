package service

// ServeHome is RunAll on a home whose disk a test can break.
var ServeHome = serveHome

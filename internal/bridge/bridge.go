// Package bridge hands functions from one public package to another without
// making them API. It lies below their types, so each is held as an any.
package bridge

// Compare is install's compare, which sets it, for package team.
var Compare any

// Package early moves the heap to a huge page before the libraries start. In small pages,
// what they allocate costs every command some 250 faults, or half a millisecond.
//
// Packages start in the order of their paths, each once its imports have. This one
// comes soon because it imports next to nothing, and must stay that way.
package early

// Package daemon is the process that keeps a data root up to date.
package daemon

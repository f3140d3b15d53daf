//go:build !linux

package ingest

func (task) prefetch() {}

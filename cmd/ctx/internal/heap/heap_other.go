//go:build !linux

package heap

func startOnHugePages() {}

func growOnHugePages() {}

func cacheProgramOnHugePages() {}

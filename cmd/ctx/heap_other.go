//go:build !linux

package main

func startOnHugePages() {}

func growOnHugePages() {}

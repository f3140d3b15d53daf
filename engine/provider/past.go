package provider

// Past is a [Sink] that knows what was imported before. A reader needs it where an
// earlier release made a session's id from its folder, which may since have moved.
type Past interface {
	// Folders returns the folders in which the provider's files have ever been
	// found. It may return none while no session is forgotten.
	Folders() []string
	// Has reports that the provider has a stored session of that name.
	Has(native string) bool
	// Forgot reports that a session was forgotten under that name.
	Forgot(native string) bool
}

// Past returns what the sink knows of earlier imports, or nil.
func (o *Output) Past() Past {
	past, _ := o.sink.(Past)
	return past
}

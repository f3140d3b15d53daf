// Package schema turns a record into a document of the inverted index: the text
// whose words are searched, the columns that ranking reads, and the tags that
// filters look up. Package history asks its questions in these terms.
//
// Every record is one document, made from that record alone, so the index can be
// built again from the packs. Any change to what is indexed needs a new Version.
package schema

import "ctx/engine/internal/secret"

// Version changes with the way that records become documents, which includes
// what is masked. Segments of another version are rebuilt.
const Version = 11 + 1000*secret.RulesVersion

package team

import (
	"ctx/engine/internal/team/cluster"
)

// cleanedDigest is the digest of a document that has had something forgotten. A machine that
// knows nothing of that forget may still update the document, but leaves its text as it is.
const cleanedDigest = "cleaned"

func (o *outgoing) machineKey() string { return keyOf("machine", o.g.Machine.String()) }

// putForgotten stores a document from the cluster, out of which this machine has just taken something.
func (o *outgoing) putForgotten(d *document, terms *analyzer) cluster.Action {
	if d.Digest != cleanedDigest {
		d.CleanedBy = o.machineKey()
	} else if d.CleanedBy != o.machineKey() {
		d.CleanedBy = ""
	}
	d.Digest = cleanedDigest
	return cluster.Put(d.ID, d.index(terms))
}

// putOverCleaned stores a document from the store in the place of a cleaned one. If only this machine cleaned
// that, the store lacks the same text and perhaps more. Otherwise the text stays, masked by what is known now.
func (o *outgoing) putOverCleaned(d, cleaned *document, terms *analyzer) cluster.Action {
	d.Digest, d.CleanedBy = cleanedDigest, cleaned.CleanedBy
	if cleaned.CleanedBy == o.machineKey() {
		return cluster.Put(d.ID, d.index(terms))
	}
	if d.Title != "" { // else it may no longer be shared
		d.Title = o.clean(cleaned.Title)
	}
	d.Request, d.Cwd, d.Branch = o.clean(cleaned.Request), o.clean(cleaned.Cwd), o.clean(cleaned.Branch)
	d.Name, d.Remote, d.Folder = o.clean(cleaned.Name), o.clean(cleaned.Remote), o.clean(cleaned.Folder)
	if d.Kind == kindEvent {
		d.CutBytes = cleaned.CutBytes
		o.setContent(d, cleaned.event())
	}
	return cluster.Put(d.ID, d.index(terms))
}

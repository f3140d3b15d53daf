package engine_test

import (
	"bytes"
	"os"
	"slices"
	"strings"
	"testing"

	"ctx/engine"
	"ctx/engine/enginetest"
)

func secretsOf(t *testing.T, h *enginetest.Home) []engine.Secret {
	t.Helper()
	list, err := h.Secrets(t.Context(), engine.Filter{})
	h.Check(err)
	return list.Secrets
}

// secretAfter returns the credential that was first recognised after some words.
func secretAfter(t *testing.T, h *enginetest.Home, context string) engine.Secret {
	t.Helper()
	all := secretsOf(t, h)
	at := slices.IndexFunc(all, func(s engine.Secret) bool { return strings.Contains(s.Context, context) })
	if at < 0 {
		t.Fatalf("no %s in %+v", context, all)
	}
	return all[at]
}

func forgetSecret(t *testing.T, h *enginetest.Home, id string) engine.ForgetPlan {
	t.Helper()
	plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Secret: id})
	h.Check(err)
	h.Check(h.Forget(t.Context(), plan))
	return plan
}

func storedText(t *testing.T, h *enginetest.Home) string {
	t.Helper()
	var all bytes.Buffer
	_, err := h.Reveal().Export(t.Context(), engine.ExportRequest{}, &all)
	h.Check(err)
	return all.String()
}

func TestASecretThatSpreadsKeepsItsIDAndIsErasedEverywhere(t *testing.T) {
	h := homeWithBareValue(t)
	s := secretAfter(t, h, "DB_PASSWORD=")
	if !s.Spreads || len(s.Sessions) != 2 || s.Sessions[0].ProviderSessionID != "bare" || !s.FirstSeen.Equal(s.Sessions[0].StartedAt) {
		t.Errorf("got %+v", s)
	}
	if other := secretAfter(t, homeWithBareValue(t), "DB_PASSWORD="); other.ID == s.ID {
		t.Errorf("the same history gave the id %s twice", s.ID)
	}
	forgetSession(t, h, "named")
	if left := secretsOf(t, h); len(left) != 1 || left[0].ID != s.ID || len(left[0].Sessions) != 1 {
		t.Fatalf("with only the bare value left, got %+v", left)
	}
	if plan := forgetSecret(t, h, s.ID[:8]); plan.Events != 1 || len(plan.Sessions) != 1 {
		t.Errorf("the plan was %+v", plan)
	}
	h.Transcript("later").User("again " + plantedValue)
	if text := storedText(t, h); strings.Contains(text, plantedValue[:6]) || !strings.Contains(text, "again [forgotten]") {
		t.Errorf("the store has %s", text)
	}
}

func TestASecretThatDoesNotSpreadIsErasedOnlyWhereItIsRecognised(t *testing.T) {
	const value = "k9Lp2vX"
	h := enginetest.New(t)
	named := h.Transcript("named").User("open room "+value).
		Run("cat .env", "ROOM="+value+"\nPASSWORD="+value+"\nPASSWORD=m4Tq8zW\nPASSWORD=r7Hd3nB\n", true).
		Run("grep PASS .env", "\x1b[1mPASS\x1b[0mWORD="+value+"\n", true).
		Call("Login", map[string]string{"room": value, "password": value})
	h.Transcript("bare").User("leave room " + value)
	h.Refresh()
	before := secretsOf(t, h)
	at := slices.IndexFunc(before, func(s engine.Secret) bool {
		plan, err := h.PlanForget(t.Context(), engine.ForgetRequest{Secret: s.ID})
		return err == nil && plan.Events == 3 && len(plan.Sessions) == 1
	})
	if len(before) != 3 || at < 0 || before[at].Spreads {
		t.Fatalf("got %+v", before)
	}
	forgetSecret(t, h, before[at].ID)

	// The same transcript, read again from another place, brings nothing back.
	file, err := os.ReadFile(named.Path)
	h.Check(err)
	h.Transcript("copy").Raw(string(file))
	text := storedText(t, h)
	if strings.Count(text, value) != 4 || strings.Count(text, "[forgotten]") != 3 || !strings.Contains(text, "PASSWORD=m4Tq8zW") {
		t.Errorf("the store has %s", text)
	}
	sameID := func(a, b engine.Secret) bool { return a.ID == b.ID }
	if after := secretsOf(t, h); !slices.EqualFunc(after, slices.Delete(before, at, at+1), sameID) {
		t.Errorf("the others became %+v", after)
	}
}

func TestForgettingAKeyTakesItsLinesAndSparesOtherKeys(t *testing.T) {
	const (
		shared = "b3BlbnNzaC1rZXktdjEAAAAABG5vbmUAAAAEbm9uZQAAAAAAAAABAAAAMwAAAAtzc2gtZW"
		ours   = "QyNTUxOQAAACBk8Jz3TnB7xWc5RfY2hLd9GpV4sKa6NmU1eXo0QiZtCy8HbF3wDr7SjM5u"
		theirs = "QyNTUxOQAAACB4Tq9ZxK2mWv7RnC5hJd8LpF3sYg6AeU1oXi0NtBc7VkM4wQr9DzH2yGf5"
	)
	key := func(line string) string {
		return "-----BEGIN OPENSSH PRIVATE " + "KEY-----\n" + shared + "\n" + line + "\n-----END OPENSSH PRIVATE KEY-----\n"
	}
	h := enginetest.New(t)
	h.Transcript("ours").Run("cat id", key(ours), true).Run("sed -n 3p id", ours, true)
	h.Transcript("theirs").Run("cat id", key(theirs), true)
	h.Refresh()
	all := secretsOf(t, h)
	if len(all) != 2 || len(all[1].Sessions) != 1 || all[1].Sessions[0].ProviderSessionID != "ours" {
		t.Fatalf("got %+v", all)
	}
	forgetSecret(t, h, all[1].ID)
	if text := storedText(t, h); strings.Contains(text, ours) || !strings.Contains(text, shared+`\n`+theirs) {
		t.Errorf("the store has %s", text)
	}
}

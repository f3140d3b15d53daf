package codex

import (
	"slices"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"

	"ctx/engine/excerpt"
	"ctx/engine/provider"
	"ctx/engine/record"
)

// This file tells the person's words from what Codex writes in the user's role. Newer
// versions label each part of a message. Without a label, a part is the program's if it
// is nothing but elements, such as <codex_internal_context>. Should the person have
// typed just that, the event for the screen still adds it as theirs.

// userMessage reads a user message, whose parts are mostly not the person's.
func (c *rollout) userMessage(o *provider.Output, item provider.JSON, base record.Event) {
	typed := provider.Said(base, record.User, record.Message, "")
	var context string
	labels := item.Get("internal_chat_message_metadata_passthrough.content_item_kinds")
	for i, part := range item.Get("content").Items() {
		text, omitted := provider.Flatten(part)
		switch label := labels.Get(strconv.Itoa(i)).Str(); {
		case strings.HasPrefix(text, "<user_shell_command>"):
			c.userCommand(o, text, base)
		case text == "</image>" || text == "<image>" || strings.HasPrefix(text, "<image name="):
		case excerpt.HasAnyPrefix(text, "# AGENTS.md instructions", "<user_instructions>", "<recommended_plugins>", "<skill>"):
			e := injected(base, "") // the same in every session
			e.Omitted = provider.Omit(nil, provider.Instructions, len(text))
			c.add(o, "injected", e)
		case hasOwnKey(text, label):
			c.add(o, "injected", injected(base, text))
		case text != "" && c.isContext(text, label):
			context = provider.Join(context, text)
		default:
			typed.Text, typed.Omitted = provider.Join(typed.Text, text), append(typed.Omitted, omitted...)
		}
	}
	if typed.Text != "" || typed.Omitted != nil {
		c.Mirrored = !c.isEcho("user", typed.Text, true)
		if c.Mirrored {
			c.addPrompt(o, context, typed)
		}
	} else if context != "" {
		c.add(o, "user", injected(base, context))
	}
}

func injected(base record.Event, text string) record.Event {
	base.Flags, base.Omitted = base.Flags|record.Injected, nil
	return provider.Said(base, record.User, record.Message, text)
}

// hasOwnKey reports the context that release 0.1.0 kept apart from the prompt. Ids
// never change, so all other context takes its key from the prompt.
func hasOwnKey(text, label string) bool {
	return strings.HasPrefix(text, "<") && label != "" && !strings.HasPrefix(label, "user.") ||
		excerpt.HasAnyPrefix(text, "<environment_context>", "<turn_aborted>", "<subagent_notification>", "<user_action>", "<hook_prompt")
}

func (c *rollout) isContext(text, label string) bool {
	if label != "" && label != "unknown" {
		return !strings.HasPrefix(label, "user.")
	}
	elements, rest := provider.LeadingElements(text)
	return len(elements) > 0 && rest == "" && !slices.Contains(c.Echoes, echo{Sum: echoSum("user", text)})
}

// addPrompt adds what the person typed, after the context that came with it.
func (c *rollout) addPrompt(o *provider.Output, context string, e record.Event) {
	key, whole := o.Key(e.Time, "user"), e.Text
	c.prompts = append(c.prompts, prompt{key, o.Position})
	if before, request, found := cutRequest(whole); found {
		context, e.Text = provider.Join(context, before), request
	}
	if context != "" {
		wrapper := injected(e, context)
		wrapper.Origin = c.origin(o, "context", whole)
		o.Event(key+"/context", wrapper)
	}
	e.Origin = c.origin(o, "user", whole)
	o.Event(key, e)
}

// cutRequest splits a prompt from the editor or the desktop app. Those put sections or
// elements about open files, attachments and the browser before a heading of their own.
func cutRequest(text string) (context, request string, found bool) {
	context, rest, found := strings.Cut(text, "## My request")
	heading, request, _ := strings.Cut(rest, "\n")
	if !found || !strings.HasSuffix(strings.TrimSpace(heading), ":") || context != "" && !strings.HasSuffix(context, "\n") {
		return "", "", false
	}
	// With no request, the sections are all that the person gave, such as comments on a diff.
	_, sections := provider.LeadingElements(context)
	return context, request, (sections == "" || strings.HasPrefix(sections, "# ")) && strings.TrimSpace(request) != ""
}

// goal reads a thread's goal, which the person gives with /goal and which no prompt
// holds. The event comes again whenever the goal's status or budget changes.
func (c *rollout) goal(o *provider.Output, objective string, base record.Event) {
	sum := xxhash.Sum64String(objective)
	if objective == "" || sum == c.Goal {
		return
	}
	c.Goal = sum
	byModel := slices.ContainsFunc(c.Calls, func(call recentCall) bool { return call.SetsGoal && !call.Answered })
	if !byModel {
		c.add(o, "goal", provider.Said(base, record.User, record.Message, objective))
	}
}

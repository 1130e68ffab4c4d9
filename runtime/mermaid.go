package runtime

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
)

var notIdentifier = regexp.MustCompile(`[^A-Za-z0-9_]`)

// Mermaid draws the chart as a Mermaid state diagram. A message that leads nowhere is not drawn.
func (c *Chart[S]) Mermaid() string {
	var out strings.Builder

	out.WriteString("stateDiagram-v2\n")
	drawStates(&out, "    ", c.Initial, c.States)
	drawTransitions(&out, c.States)

	return out.String()
}

func drawStates[S any](out *strings.Builder, indent, initial string, states []State[S]) {
	if len(states) == 0 {
		return
	}

	fmt.Fprintf(out, "%s[*] --> %s\n", indent, mermaidID(cmp.Or(initial, states[0].Name)))

	for _, state := range states {
		id := mermaidID(state.Name)
		if id != state.Name {
			fmt.Fprintf(out, "%sstate \"%s\" as %s\n", indent, strings.ReplaceAll(state.Name, `"`, "#quot;"), id)
		}

		if len(state.States) == 0 {
			fmt.Fprintf(out, "%s%s\n", indent, id)

			continue
		}

		fmt.Fprintf(out, "%sstate %s {\n", indent, id)
		drawStates(out, indent+"    ", state.Initial, state.States)
		fmt.Fprintf(out, "%s}\n", indent)
	}
}

// drawTransitions draws one arrow for each pair of states, with all its messages.
func drawTransitions[S any](out *strings.Builder, states []State[S]) {
	for _, state := range states {
		var targets []string

		labels := map[string][]string{}

		for _, handler := range state.On {
			for _, target := range handler.targets {
				if labels[target] == nil {
					targets = append(targets, target)
				}

				labels[target] = append(labels[target], handler.label())
			}
		}

		for _, target := range targets {
			fmt.Fprintf(out, "    %s --> %s: %s\n", mermaidID(state.Name), mermaidID(target), strings.Join(labels[target], ", "))
		}

		drawTransitions(out, state.States)
	}
}

func (h Handler[S]) label() string {
	label := "always"
	if h.message != nil {
		label = nameOf(h.message)
	}

	if h.guard != nil {
		label += " [guarded]"
	}

	return label
}

func mermaidID(name string) string {
	return notIdentifier.ReplaceAllStringFunc(name, func(odd string) string { return fmt.Sprintf("_%x", odd) })
}

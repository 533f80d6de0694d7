package explore

// A model is a server, built from the simulator's own parts.
type model[In, Out, View any] interface {
	apply(In) Out
	look() (View, hash)
}

// A machine learns a model's states and the moves between them, so that a state is one pointer.
type machine[In, Out, View any] struct {
	build  func() model[In, Out, View]
	states map[hash]*node[In, Out, View]
	root   *node[In, Out, View]
	moves  int
	// forgetful never takes one state for another.
	forgetful bool
}

// A node is a state, with one way to reach it.
type node[In, Out, View any] struct {
	id    hash
	view  View
	from  *node[In, Out, View]
	by    In
	moves table[*move[In, Out, View]]
}

type move[In, Out, View any] struct {
	to  *node[In, Out, View]
	out Out
}

func (m *machine[In, Out, View]) first() *node[In, Out, View] {
	if m.root == nil {
		m.root = new(node[In, Out, View])
		m.root.view, m.root.id = m.build().look()
		m.states = map[hash]*node[In, Out, View]{m.root.id: m.root}
	}
	return m.root
}

// step moves the state on by an input, which its id stands for.
func (m *machine[In, Out, View]) step(state **node[In, Out, View], id hash, in In) *Out {
	from := *state
	next, known := from.moves.get(id)
	if !known {
		server := m.rebuild(from)
		next = &move[In, Out, View]{out: server.apply(in)}
		view, toID := server.look()
		if next.to = m.states[toID]; next.to == nil || m.forgetful {
			next.to = &node[In, Out, View]{id: toID, view: view, from: from, by: in}
			m.states[toID] = next.to
		}
		from.moves.set(id, next)
		m.moves++
	}
	*state = next.to
	return &next.out
}

func (m *machine[In, Out, View]) rebuild(n *node[In, Out, View]) model[In, Out, View] {
	if n.from == nil {
		return m.build()
	}
	server := m.rebuild(n.from)
	server.apply(n.by)
	return server
}

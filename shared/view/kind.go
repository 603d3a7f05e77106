package view

// Kinds lists what a step can be: the actions, then the flow nodes.
type Kinds struct {
	Items []Kind `json:"items"`
}

// Kind is an action or a flow node, with what holds for every step of it.
type Kind struct {
	// Kind is its key in a workflow file.
	Kind        string `json:"kind"`
	Description string `json:"description"`

	Action bool `json:"action"`
	// Mode is an action's default mode, and null where that follows from a step's settings.
	Mode     Text          `json:"mode"`
	SendsKey bool          `json:"sends_key"`
	Settings []KindSetting `json:"settings"`

	// Children is one_branch, all_branches or body, or null if it holds no steps.
	Children Text `json:"children"`
	Waits    bool `json:"waits"`
	Inline   bool `json:"inline"`
	ByItem   bool `json:"by_item"`
}

// KindSetting is one key under an action.
type KindSetting struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Required    bool   `json:"required"`
	Description string `json:"description"`
}

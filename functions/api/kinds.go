package api

import (
	"github.com/reprise/reprise/functions/actions"
	"github.com/reprise/reprise/shared/view"
	"github.com/reprise/reprise/shared/workflow"
)

func (s *server) listKinds(c *call) error {
	var kinds view.Kinds
	for _, spec := range actions.All {
		shown := view.Kind{
			Kind: string(spec.Kind), Description: spec.Doc, Action: true, Mode: view.Text(spec.Mode), SendsKey: spec.SendsKey,
			Settings: []view.KindSetting{},
		}
		for _, s := range spec.Settings {
			shown.Settings = append(shown.Settings, view.KindSetting{Name: s.Name, Type: string(s.Type), Required: s.Required, Description: s.Doc})
		}
		kinds.Items = append(kinds.Items, shown)
	}
	for _, kind := range workflow.Kinds() {
		traits := kind.Traits()
		kinds.Items = append(kinds.Items, view.Kind{
			Kind: string(kind), Description: traits.Doc, Settings: []view.KindSetting{},
			Children: view.Text(traits.Children), Waits: traits.Waits, Inline: traits.Inline, ByItem: traits.ByItem,
		})
	}
	return c.show(kinds, nil)
}

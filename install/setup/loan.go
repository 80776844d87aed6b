package setup

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/hermesdistro/hermes-distro/distro"
	"github.com/hermesdistro/hermes-distro/install"
	"github.com/hermesdistro/hermes-distro/internal/hermes"
	"github.com/hermesdistro/hermes-distro/internal/keyed"
	"github.com/hermesdistro/hermes-distro/internal/lazy"
	"github.com/hermesdistro/hermes-distro/internal/problem"
	"github.com/hermesdistro/hermes-distro/internal/secrets/secretname"
)

// Loan is what one profile would take from another to reach a model.
type Loan struct {
	From, Provider, Model string
	// Config holds the settings to copy, for [install.Setup]. Keys are replaced by
	// references, but an address keeps any login that is written in it. It is nil if
	// the borrower has chosen a provider, which it then keeps.
	Config json.RawMessage
	// Variables are those to copy, and Address is where Hermes will send the key.
	// None is a chat platform's, or has a value in the borrower's .env.
	Variables []string
	Address   string
	// NewAddress says that Address is neither the provider's own nor the one to
	// which the lender sends this key. Ask before copying it.
	NewAddress bool

	to     *install.Profile
	values map[string]string
}

// Borrow works out what p needs of another profile's model. It writes nothing.
func Borrow(home *distro.Home, p, from *install.Profile) (*Loan, error) {
	borrower, err := read(home, p.Name)
	if err != nil {
		return nil, err
	}
	lender, err := read(home, from.Name)
	if err != nil {
		return nil, err
	}
	if lender.configErr != nil {
		return nil, problem.New("the config.yaml of %s does not parse", from.Name).Hint("for the place, run: hermes-distro doctor %s", from.Name)
	}
	own := lender.env.Access(lender.name, lender.config)
	lifted := liftKeys(own.Settings)
	value := func(name string) string { return cmp.Or(lifted[name], lender.env.Getenv(name)) }
	l := &Loan{From: from.Name, to: p, values: map[string]string{}}

	config, wanted := borrower.config, own
	if borrower.env.Access(p.Name, config).Chosen {
		wanted = lender.env.Access(p.Name, config)
		// A release could name any variable in its settings, so only the key and the address count.
		for _, name := range wanted.Variables {
			if name == wanted.Key || !slices.Contains(hermes.References(wanted.Settings), name) {
				l.values[name] = value(name)
			}
		}
		if key := value(cmp.Or(own.Key, firstOf(hermes.References(own.Settings), lifted))); key != "" && wanted.Key != "" && wanted.Address == own.Address {
			l.values[wanted.Key] = key
		} else if !wanted.Stock {
			l.NewAddress = true
		}
	} else {
		if own.Provider == "" {
			return nil, problem.New("%s has no model to copy", from.Name).Hint("to choose one, run: hermes -p %s model", p.Name)
		}
		for _, name := range slices.Concat(own.Variables, hermes.References(own.Settings)) {
			l.values[name] = value(name)
			// A value that is here already stays, and only a provider's own variable says whom it is for.
			held := hermes.ParseEnv(borrower.dotenv)[name]
			if secretname.Is(name) && (!own.Stock || lifted[name] != "") && hermes.UsableKey(held) && held != value(name) {
				return nil, problem.New("%s has another value for %s, which the model of %s would send to %s", p.Name, name, from.Name, masked(own.Address)).
					Hint("to take that of %s, first run: hermes-distro env %s --unset %s", from.Name, p.Name, name)
			}
		}
		if list := keyed.List(own.Settings.At("custom_providers")); list != nil { // a list is replaced whole
			own.Settings.Set("custom_providers", slices.Concat(list, keyed.List(config.At("custom_providers"))))
		}
		l.Config = keyed.JSON(own.Settings)
		config = keyed.Overlay(config, own.Settings)
		config.Set("model", own.Settings.At("model"))
	}

	dotenv, err := l.chooseVariables(home, borrower, lender, lifted)
	if err != nil {
		return nil, err
	}
	got := home.Hermes().Load(p.Name, dotenv).Access(p.Name, config)
	l.Provider, l.Model, l.Address = got.Provider, got.Model, masked(got.Address)
	l.NewAddress = len(l.Variables) > 0 && (l.NewAddress || got.Address != wanted.Address)
	return l, nil
}

// chooseVariables lists the values that must and may be copied, and returns the
// borrower's .env as it would then be.
func (l *Loan) chooseVariables(home *distro.Home, borrower, lender *files, lifted map[string]string) (dotenv []byte, err error) {
	dotenv = borrower.dotenv
	has, managed := hermes.ParseEnv(dotenv), hermes.ParseEnv(home.Hermes().ManagedEnv())
	bots := lender.env.BotTokens(lender.dotenv, lender.config)
	for name, value := range l.values {
		isBot := hermes.IsChatVariable(name) || slices.ContainsFunc(bots, func(t hermes.BotToken) bool { return t.Value == value })
		met := hermes.UsableKey(has[name]) || managed[name] != "" || lifted[name] == "" && borrower.env.Getenv(name) == value
		if value == "" || isBot || met || hermes.CheckEnvName(name) != nil {
			continue
		}
		if dotenv, err = hermes.SetEnv(dotenv, name, value); err != nil {
			return nil, err
		}
		l.Variables = append(l.Variables, name)
	}
	slices.Sort(l.Variables)
	return dotenv, nil
}

// CopyVariables writes the loan's variables to the borrower's .env.
func (l *Loan) CopyVariables(ctx context.Context) error {
	for _, name := range l.Variables {
		if err := l.to.SetVariable(ctx, name, l.values[name]); err != nil {
			return err
		}
	}
	return nil
}

var notInName = lazy.Regexp(`[^A-Z0-9]+`)

// liftKeys replaces each key that is written in settings by a reference to a
// variable, and returns those variables. So no key reaches a plan or history.
func liftKeys(settings *keyed.Map) map[string]string {
	lifted := map[string]string{}
	keyed.Walk(settings, func(path keyed.Path, v any) bool {
		m, _ := v.(*keyed.Map)
		for _, key := range m.Keys() {
			at, value := path.Child(key), m.Text(key)
			if secretname.IsKey(at) && !hermes.KeyNames.Match(at) && hermes.UsableKey(keyed.As[string](m, key)) && hermes.References(value) == nil {
				name := notInName().ReplaceAllString(strings.ToUpper(strings.Join(at, "_")), "_")
				lifted[name] = value
				m.Set(key, "${"+name+"}")
			}
		}
		return true
	})
	return lifted
}

// firstOf returns the first of names that is in set, or "".
func firstOf(names []string, set map[string]string) string {
	for _, name := range names {
		if set[name] != "" {
			return name
		}
	}
	return ""
}

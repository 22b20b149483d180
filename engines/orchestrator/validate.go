package orchestrator

import (
	"errors"
	"fmt"
	"strings"

	"github.com/dossier/dossier/engines/app"
	"github.com/dossier/dossier/internal/excerpt"
	"github.com/dossier/dossier/internal/redact"
	"github.com/dossier/dossier/record"
)

// validate records the product and each check of it. One that redaction would alter is not recorded.
func (a *attempt) validate(product record.Fact) (record.JSON, error) {
	product.Kind, product.Needs = record.Product, a.needs
	value := app.ProductOf(product)
	if err := product.Check(); err != nil {
		return nil, fail(fmt.Errorf("its product's %w", err))
	}
	if err := app.NoSecret("product", value); err != nil {
		return nil, fail(err)
	}
	a.add(product)
	if a.step.Schema != nil && a.step.ForEach.IsZero() && !a.verdict(app.SchemaCheck, a.step.Schema.Check(value)) {
		return nil, failure{} // its checks assume the schema
	}
	if len(a.step.Checks) == 0 {
		return value, nil
	}
	vars, valid := a.request.Vars(), true
	vars["product"] = app.Value(value)
	for _, check := range a.step.Checks {
		holds, err := check.That.Holds(vars)
		if err == nil && !holds {
			err = errors.New(check.That.Why(vars))
		}
		valid = a.verdict(check.Name, err) && valid
	}
	if !valid {
		return nil, failure{}
	}
	return value, nil
}

func (a *attempt) verdict(check string, err error) (passed bool) {
	f := record.Fact{Kind: record.Validation, Name: check}
	if err != nil {
		f.Status, f.Text = record.Failed, brief(err.Error())
	}
	a.add(f)
	return err == nil
}

// brief bounds a message that may quote a whole product.
func brief(text string) string {
	const most = 2000
	short, _ := excerpt.Text(redact.Text(strings.ToValidUTF8(text, "")), most, "")
	return short
}

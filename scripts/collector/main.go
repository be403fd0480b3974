// The collector that the tests run. build.ts writes the list of its components beside this file.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"os"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/provider/envprovider"
	"go.opentelemetry.io/collector/confmap/provider/fileprovider"
	"go.opentelemetry.io/collector/otelcol"
)

func main() {
	if len(os.Args) > 1 && os.Args[1] == "validate-each" {
		verdicts := []string{}
		for _, file := range os.Args[2:] {
			verdicts = append(verdicts, validate(file))
		}
		must(0, json.NewEncoder(os.Stdout).Encode(verdicts))
	} else if otelcol.NewCommand(settings()).Execute() != nil {
		os.Exit(1)
	}
}

// What "otelcol validate" does, without a process for each file. It returns the error, or nothing.
func validate(file string) (verdict string) {
	defer func() {
		if cause := recover(); cause != nil {
			verdict = fmt.Sprint(cause)
		}
	}()
	must(0, must(otelcol.NewCollector(settings("file:"+file))).DryRun(context.Background()))
	return ""
}

func settings(configs ...string) otelcol.CollectorSettings {
	return otelcol.CollectorSettings{
		BuildInfo: component.BuildInfo{Command: "otelcol", Version: version},
		Factories: factories,
		ConfigProviderSettings: otelcol.ConfigProviderSettings{ResolverSettings: confmap.ResolverSettings{
			URIs:              configs,
			DefaultScheme:     "env",
			ProviderFactories: []confmap.ProviderFactory{envprovider.NewFactory(), fileprovider.NewFactory()},
		}},
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

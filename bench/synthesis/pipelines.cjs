// One collector with many pipelines, added one by one. Usage: node pipelines.cjs PACKAGE OUTDIR PIPELINES
const { App, Chart } = require('cdk8s');

const [library, outdir, pipelines] = process.argv.slice(2);
const { CollectorExporter, CollectorReceiver, OtelCollector } = require(library);
const app = new App({ outdir });
const collector = new OtelCollector(new Chart(app, 'telemetry', { namespace: 'telemetry' }), 'gateway');

for (let index = 0; index < Number(pipelines); index++) {
  const name = `team-${index}`;
  collector.addPipeline(`traces/${name}`, {
    receivers: [CollectorReceiver.otlp()],
    exporters: [CollectorExporter.otlpHttp({ name, endpoint: `https://${name}.example.com` })],
  });
}

app.synth();

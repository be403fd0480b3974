"""Overrides the methods of cdk8s that users override."""
import json
import os

from cdk8s import ApiObject, App, Chart, YamlOutputType
from cdk8s_efficiency import PodRequestMetrics, TargetCluster


class Kustomized(App):
    def synth(self):
        super().synth()
        with open(os.path.join(self.outdir, "kustomization.yaml"), "w") as file:
            json.dump({"resources": sorted(name for name in os.listdir(self.outdir) if name.endswith(".k8s.yaml"))}, file)


class WithoutServices(Chart):
    def to_json(self):
        return [manifest for manifest in super().to_json() if manifest["kind"] != "Service"]


class Settings(ApiObject):
    def to_json(self):
        return {**super().to_json(), "data": {"from": "python"}}


app = Kustomized(yaml_output_type=YamlOutputType.FILE_PER_RESOURCE)
chart = WithoutServices(TargetCluster(app, "prod", agent_image="registry.example.com/agents:1"), "energy", namespace="energy")
PodRequestMetrics(chart, "requests")
Settings(chart, "settings", api_version="v1", kind="ConfigMap", metadata={"name": "settings"})
app.synth()

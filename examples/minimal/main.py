# The same app in Python. It gives the same YAML.
from cdk8s import App, Chart
from cdk8s_efficiency import EfficiencyStack, Monitoring, TargetCluster

app = App()
prod = TargetCluster(app, "prod", monitoring=Monitoring.kube_prometheus_stack(release="kps"))
chart = Chart(prod, "energy", namespace="monitoring")

EfficiencyStack(chart, "energy", price_per_kwh=0.21, currency="EUR", grams_co2e_per_kwh=350)

app.synth()

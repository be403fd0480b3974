FROM docker.io/library/node:24.19.0-bookworm-slim
# Beside TuneD, what its plugins cpu, disk, net and scheduler call.
RUN apt-get update && apt-get install --yes --no-install-recommends tuned hdparm iproute2 linux-cpupower linux-perf && rm -r /var/lib/apt/lists
COPY dist/main.js dist/LICENSES.txt tune-node/reversible_tuned.py /agent/
ENTRYPOINT ["node", "/agent/main.js"]

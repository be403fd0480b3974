name: Release

on:
  push:
    tags: ['v*']

permissions:
  contents: read

jobs:
  test:
    uses: ./.github/workflows/pull-request.yml

  images:
    needs: test
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Check that the tag is the package's version
        run: test "$GITHUB_REF_NAME" = "v$(node --print "require('./package.json').version")"
      - run: npm ci
      # TuneD's image installs packages, which for arm64 takes emulation.
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - name: Publish for amd64 and arm64
        env:
          TOKEN: ${{ secrets.GITHUB_TOKEN }}
        run: |
          docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
          for image in agents:Dockerfile tuned:tuned.Dockerfile; do
            docker buildx build --push --platform linux/amd64,linux/arm64 --file "agents/${image#*:}" \
              --label "org.opencontainers.image.source=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY" \
              --tag "ghcr.io/${GITHUB_REPOSITORY,,}/${image%:*}:${GITHUB_REF_NAME#v}" agents
          done

  # After the images, so that no published package lacks its agents.
  npm:
    needs: images
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      # npm trusts this workflow, so there is no token to keep.
      id-token: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-node@v4
        with:
          # The first release whose npm can publish that way.
          node-version: 24
      - run: npm ci --ignore-scripts
      - run: npm publish --provenance --access public

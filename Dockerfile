# One image for every part of a cluster: `muster`, and the nats-server that it needs.
FROM node:22-bookworm-slim AS build
WORKDIR /source
COPY . .
RUN npm pack --pack-destination /tmp && npm install --global --prefix /opt/muster /tmp/muster-*.tgz

FROM node:22-bookworm-slim
COPY --from=nats:2.15.1 /nats-server /usr/local/bin/nats-server
COPY --from=build /opt/muster /opt/muster
# A new volume takes the owner and mode of the folder that it covers. The user's name becomes the first handle.
RUN useradd --uid 10001 --create-home owner \
  && install --directory --owner owner --mode 700 \
    /cluster /cluster/authority /cluster/bus-1 /cluster/bus-2 /cluster/bus-3 /cluster/hub-1 /cluster/hub-2
ENV PATH=/opt/muster/bin:$PATH
USER 10001
CMD ["muster", "--help"]

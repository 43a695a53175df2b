# Debian 13, because its cpp-httplib has request-limit fixes that Debian 12's lacks.
FROM debian:trixie-slim AS build
WORKDIR /src
COPY dev .
RUN ./dev deps build
COPY . .
# Each compiler process needs about 1 GiB.
ARG JOBS=4
RUN --mount=type=cache,target=/root/.cache/ccache \
    cmake -S . -B build -G Ninja \
 && cmake --build build --parallel "$JOBS" \
 && cmake --install build --strip --prefix /out
# The packages that hold the libraries it links.
RUN readelf --dynamic /out/bin/weft | sed -n 's|.*(NEEDED).*\[\(.*\)\]|/usr/lib/*/\1|p' \
  | xargs dpkg-query --search | cut -d: -f1 | sort -u >/libraries

FROM debian:trixie-slim
RUN --mount=from=build,source=/libraries,target=/tmp/libraries \
    apt-get update \
 && xargs -a /tmp/libraries apt-get install -y --no-install-recommends ca-certificates git libpq5 openssh-client tini \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --create-home --home-dir /var/lib/weft --skel /dev/null weft
COPY --from=build /out /usr/local
# ssh needs the user to have a name, and runAsNonRoot needs it given as a number.
USER 10001:10001
WORKDIR /var/lib/weft
EXPOSE 8080 8081
# tini reaps the processes that a killed git leaves behind.
ENTRYPOINT ["tini", "--", "weft"]
CMD ["--help"]

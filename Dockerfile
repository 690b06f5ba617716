# docker build -t toprope . && docker run --rm -v "$PWD:/operator" toprope test /operator
FROM debian:bookworm-slim AS build
COPY . /source
WORKDIR /source
RUN scripts/install-dependencies build build \
 && scripts/install-dependencies build ci-package \
 && make CMAKE_FLAGS=-DTOPROPE_TESTS=OFF \
 && cpack --config build/CPackConfig.cmake -B /packages

FROM debian:bookworm-slim
COPY --from=build /packages/*.deb /tmp/
RUN apt-get update \
 && apt-get install -y --no-install-recommends /tmp/*.deb cmake make \
 && rm -rf /tmp/*.deb /var/lib/apt/lists/* \
 && useradd --create-home toprope
USER toprope
WORKDIR /home/toprope
ENTRYPOINT ["toprope"]
CMD ["help"]

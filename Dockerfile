FROM node:24-trixie-slim AS build
WORKDIR /app
COPY package.json package-lock.json ./
RUN npm ci --ignore-scripts --no-audit --no-fund
COPY . .
RUN npm run build \
 && npm prune --omit=dev --ignore-scripts \
 && rm -rf .cache scripts src tsconfig.json

FROM node:24-trixie-slim
# For `errata backup` and `restore`. It must be at least as new as the server in docker-compose.yml.
RUN apt-get update \
 && apt-get install -y --no-install-recommends postgresql-client-17 \
 && rm -rf /var/lib/apt/lists/* \
 && install -d -o node -g node -m 0700 /data /blobs
COPY --from=build /app /app
RUN chmod +x /app/bin/errata.js && ln -s /app/bin/errata.js /usr/local/bin/errata
ENV NODE_ENV=production ERRATA_DATA_DIR=/data
USER node
WORKDIR /data
VOLUME /data
EXPOSE 9000
CMD ["errata", "start", "--host", "0.0.0.0"]

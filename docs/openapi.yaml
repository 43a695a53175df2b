openapi: 3.1.0
info:
  title: Weft
  version: v1
  description: Reads, writes and watches the nodes of a Weft store, with the rights of the viewer that the token names.
servers:
  - url: http://127.0.0.1:8080
security:
  - bearer: []
  - {}

paths:
  /api/v1/nodes/{path}:
    parameters:
      - $ref: "#/components/parameters/path"
    get:
      operationId: getNode
      summary: Read a node that is known to exist
      description: A miss opens a breaker window on the path. To learn whether a node exists, use a query.
      parameters:
        - $ref: "#/components/parameters/ifNoneMatch"
      responses:
        "200": {$ref: "#/components/responses/Node"}
        "304": {description: The node still has that ETag.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    put:
      operationId: putNode
      summary: Create a node, or replace it whole
      description: A body without syncBehavior keeps the node's claim.
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/json:
            schema: {$ref: "#/components/schemas/Node"}
      responses:
        "200": {$ref: "#/components/responses/Node"}
        "201": {$ref: "#/components/responses/Node"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "503": {$ref: "#/components/responses/Unavailable"}
    patch:
      operationId: patchNode
      summary: Apply a JSON merge patch (RFC 7386)
      parameters:
        - name: ifPresent
          in: query
          description: Ask the index first, and do nothing if the node is absent.
          schema: {type: boolean, default: false}
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      requestBody:
        required: true
        content:
          application/merge-patch+json:
            schema: {type: object, description: Fields of a node. Null removes one.}
      responses:
        "200": {$ref: "#/components/responses/Node"}
        "204": {description: "With ifPresent, the node is absent and nothing was written."}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: deleteNode
      summary: Delete one node, and nothing below it
      parameters:
        - $ref: "#/components/parameters/ifMatch"
        - $ref: "#/components/parameters/ifNoneMatch"
      responses:
        "204": {description: Deleted.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "409": {$ref: "#/components/responses/Conflict"}
        "412": {$ref: "#/components/responses/PreconditionFailed"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/query:
    get:
      operationId: query
      summary: One page of the nodes that match and that the viewer may read
      parameters:
        - $ref: "#/components/parameters/q"
        - name: continue
          in: query
          description: From the page before, with the same query.
          schema: {type: string}
      responses:
        "200":
          description: A page. An absent path is zero items.
          content:
            application/json:
              schema:
                type: object
                required: [items, continue]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Node"}}
                  continue: {type: string, description: Empty on the last page.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/watch:
    get:
      operationId: watch
      summary: Everything that a query matches, and then its changes
      parameters:
        - $ref: "#/components/parameters/q"
      responses:
        "200":
          description: >
            Server-sent events. A snapshot runs from `reset` to `synced` and lists its nodes as `node`. Then come
            `created`, `updated` and `deleted`. An `error`, whose data is a Problem, ends the stream.
          content:
            text/event-stream:
              schema: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/me:
    get:
      operationId: getViewer
      summary: Whom the token names
      responses:
        "200":
          description: The viewer.
          content:
            application/json:
              schema:
                type: object
                required: [name, groups, admin]
                properties:
                  name: {type: string}
                  groups: {type: array, items: {type: string}}
                  admin: {type: boolean}
                  home: {type: string, description: The viewer's own partition. Anonymous has none.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/apps/{package}:
    parameters:
      - $ref: "#/components/parameters/package"
    put:
      operationId: installApp
      summary: Create or mend the viewer's tile for a package
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Node"}
        "201": {$ref: "#/components/responses/Node"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}
    delete:
      operationId: uninstallApp
      summary: Remove the viewer's tile
      security: [{bearer: []}]
      responses:
        "204": {description: There is no tile now.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/apps/{package}/visits:
    parameters:
      - $ref: "#/components/parameters/package"
    post:
      operationId: visitPage
      summary: Say that the viewer has opened a page
      security: [{bearer: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [page]
              properties:
                page: {type: string, description: The page's whole path.}
      responses:
        "202": {description: The dwell has begun.}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "404": {$ref: "#/components/responses/NotFound"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "422": {$ref: "#/components/responses/Unprocessable"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/sources:
    get:
      operationId: listSources
      summary: The status of every source, for admins
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Resources"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/sources/{namespace}/{name}:
    parameters:
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/name"
    get:
      operationId: getSource
      summary: A source's status, open items and history, for admins
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Resource"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/actions:
    get:
      operationId: listActions
      summary: The status of every action, for admins
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Resources"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/actions/{namespace}/{name}:
    parameters:
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/name"
    get:
      operationId: getAction
      summary: An action's status, for admins
      security: [{bearer: []}]
      responses:
        "200": {$ref: "#/components/responses/Resource"}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "404": {$ref: "#/components/responses/NotFound"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /api/v1/explain/{path}:
    parameters:
      - $ref: "#/components/parameters/path"
    get:
      operationId: explain
      summary: Why a node is or is not there, for admins
      security: [{bearer: []}]
      responses:
        "200":
          description: What `weft explain -o json` prints.
          content:
            application/json:
              schema:
                type: object
                required: [path, exists, verdict, message, advice]
                properties:
                  path: {type: string}
                  exists: {type: boolean}
                  verdict:
                    type: string
                    enum: [in sync, blocked, invalid, ignored, preserved, claimed, prune held, unknown]
                  message: {type: string}
                  advice: {type: string}
                  source: {type: string}
                  file: {type: string}
                  revision: {type: string}
        "400": {$ref: "#/components/responses/BadRequest"}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "403": {$ref: "#/components/responses/Forbidden"}
        "503": {$ref: "#/components/responses/Unavailable"}

  /hooks/{namespace}/{name}:
    parameters:
      - $ref: "#/components/parameters/namespace"
      - $ref: "#/components/parameters/name"
    post:
      operationId: receiveWebhook
      summary: Ask a source for a pass now
      security: [{github: []}, {gitea: []}, {gitlab: []}]
      requestBody:
        description: Only its signature is checked.
        content:
          "*/*": {}
      responses:
        "202": {description: A pass has been asked for.}
        "401": {$ref: "#/components/responses/Unauthorized"}
        "413": {$ref: "#/components/responses/TooLarge"}
        "503": {$ref: "#/components/responses/Unavailable"}

components:
  securitySchemes:
    bearer: {type: http, scheme: bearer, description: "From the token file, or a Kubernetes token."}
    github: {type: apiKey, in: header, name: X-Hub-Signature-256, description: sha256= and the body's HMAC in hex.}
    gitea: {type: apiKey, in: header, name: X-Gitea-Signature, description: The body's HMAC in hex.}
    gitlab: {type: apiKey, in: header, name: X-Gitlab-Token, description: The secret itself.}

  parameters:
    path:
      name: path
      in: path
      required: true
      description: A node's path, in any ASCII case. Its slashes may be plain or escaped.
      schema: {type: string, maxLength: 1024}
    package: {name: package, in: path, required: true, description: A partition., schema: {type: string}}
    namespace: {name: namespace, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
    q:
      name: q
      in: query
      required: true
      description: Terms of the query language, one of which is path or namespace.
      schema: {type: string}
      example: "namespace:Shop/Items nodeType:Catalog/Product"
    ifMatch: {name: If-Match, in: header, description: "ETags, or * for any node.", schema: {type: string}}
    ifNoneMatch: {name: If-None-Match, in: header, description: "ETags, or * for any node.", schema: {type: string}}

  schemas:
    Node:
      type: object
      description: Empty fields are left out. A query's `select` leaves out more.
      properties:
        path: {type: string, readOnly: true}
        id: {type: string, readOnly: true}
        namespace: {type: string, readOnly: true}
        nodeType: {type: string}
        name: {type: string}
        description: {type: string}
        category: {type: string}
        icon: {type: string}
        order: {type: integer, format: int64}
        syncBehavior: {type: string, enum: [Include, ExcludeThisOnly, ExcludeThisAndChildren]}
        version: {type: integer, format: int64, readOnly: true}
        lastModified: {type: string, format: date-time, readOnly: true}
        lastModifiedBy: {type: string, readOnly: true}
        content: {description: Any JSON value.}
    Resource:
      type: object
      required: [namespace, name, status]
      properties:
        namespace: {type: string}
        name: {type: string}
        status: {type: object, description: As in the custom resource.}
        openItems: {type: object, description: Of one source.}
        history: {type: array, items: {type: object}, description: "Of one source, newest first."}
    Problem:
      type: object
      required: [type, title, status, reason, detail]
      properties:
        type: {type: string, format: uri}
        title: {type: string}
        status: {type: integer}
        reason: {type: string, description: For programs.}
        detail: {type: string, description: For people.}

  responses:
    Node:
      description: The node as it is stored.
      headers:
        ETag: {schema: {type: string}}
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Node"}
    Resource:
      description: One resource.
      content:
        application/json:
          schema: {$ref: "#/components/schemas/Resource"}
    Resources:
      description: Every resource of the kind.
      content:
        application/json:
          schema:
            type: object
            required: [items]
            properties:
              items: {type: array, items: {$ref: "#/components/schemas/Resource"}}
    BadRequest:
      description: The path, the query, a parameter or the JSON is malformed.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unauthorized:
      description: The token or the signature is not valid, or the route needs one.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Forbidden:
      description: The viewer lacks the right.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    NotFound:
      description: It is absent, or the viewer may not read it.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Conflict:
      description: A source manages the node, or it is a type with instances.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    PreconditionFailed:
      description: If-Match or If-None-Match does not hold.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    TooLarge:
      description: The body, or the patched content, is too long.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unprocessable:
      description: A field, the type, the access rule or the page is not valid.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}
    Unavailable:
      description: The store or the cluster did not answer, or the server is full. It says nothing about any node.
      content: {application/problem+json: {schema: {$ref: "#/components/schemas/Problem"}}}

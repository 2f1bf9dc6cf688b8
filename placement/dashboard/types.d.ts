// What the JSDoc comments refer to. `Api` is generated from the routes: see api-ref/openapi.d.ts.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | EventListener>;
type Query = Record<string, string | number | null | undefined>;

type Amounts = Record<string, number>;
type Page = { next: string | null; total?: number };
type Claim = Api.Get["/ext/claims"]["claims"][0];
type Finding = Api.Get["/ext/audit"]["findings"][0];
type Plan = Api.Post["/ext/drain" | "/ext/make_room" | "/ext/consolidate" | "/ext/rebalance"];

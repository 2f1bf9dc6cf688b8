// What the JSDoc comments refer to. /openapi.json describes the replies in full.

type Child = Node | string | number | false | null | undefined | Child[];
type Attributes = Record<string, string | number | boolean | undefined | EventListener>;
type Query = Record<string, string | number | null | undefined>;

declare namespace Api {
  type Named = { uuid: string; name: string };
  type Page = { next: string | null; total?: number };
  type Amounts = Record<string, number>;
  type Allocations = Record<string, { resources: Amounts }>;
  type Usage = { capacity: number; used: number };

  type Inventory = Usage & { total: number; reserved: number; allocation_ratio: number };
  type Provider = Named & {
    parent_provider_uuid: string | null;
    generation: number;
    inventories: Record<string, Inventory>;
    traits: string[];
    aggregates: string[];
  };
  type Host<Pool = Named> = Named & {
    kind: "host" | "pool" | "empty";
    fullness: number;
    resources: Record<string, Usage>;
    providers: Provider[];
    pools: Pool[];
  };
  type Shares = Named & {
    fullness: number;
    resources: Amounts;
    over_committed?: string[];
    withheld?: string[];
    aggregate?: string | null;
  };
  type Aggregate = { uuid: string; name?: string | null; kind?: string | null };

  type ClassSums = Usage & { total: number; reserved: number; free: number; largest_free: number };
  type Sums = { hosts: number; resources: Record<string, ClassSums> };
  type Capacity = Sums & {
    enabled?: Sums;
    aggregates: Record<string, Sums & Omit<Aggregate, "uuid">>;
  };
  type Headroom = {
    flavor: string;
    aggregate: Named | null;
    count: number;
    exact: boolean;
    unknown_devices: boolean;
  };
  type Quota = { project_id: string; resources: Amounts; used: Amounts };
  type Fit = { count: number; exact: boolean; limited_by: Amounts };

  type Reason = { subject: string; message: string };
  type CountedReason = Reason & { hosts: number };
  type HostReason = Reason & { requested?: number; available?: number; limit?: number };
  type Explanation = {
    query: string;
    verdict: "fits" | "not_now" | "never";
    hosts: number;
    matching_hosts: number;
    summary: string;
    reasons: CountedReason[];
    nearest: (Named & { reasons: HostReason[] })[];
    suggestions: { message: string; query: string; matching_hosts: number }[];
    hints: { message: string }[];
  };
  type Refusal = {
    time: string;
    request_id: string;
    global_request_id: string | null;
    project_id: string | null;
    query: string;
    summary: string;
    reasons: CountedReason[];
  };

  type Consumer = {
    uuid: string;
    project_id: string;
    user_id: string;
    consumer_type: string;
    generation: number;
    claim: string | null;
    created_at: string;
    allocations: Record<string, { name: string; root: Named; resources: Amounts }>;
  };
  type Affinity = string | Record<string, string | string[]>;
  type Rules = {
    query: string | null;
    source: "claim" | "search" | "given" | null;
    group: { name: string; affinity: Affinity } | null;
    pinned: boolean;
    priority: number;
    labels: Record<string, string>;
  };
  type RuledConsumer = Consumer & { rules: Rules };
  type ProjectUsage = {
    project_id: string;
    consumer_type: string;
    consumers: number;
    resources: Amounts;
  };
  type Place = { consumer: string; host: Named; allocations: Allocations };
  type Claim = {
    uuid: string;
    state: "held" | "confirmed" | "moving" | "expired" | "released";
    project_id: string;
    expires_at: string | null;
    created_at: string;
    members: (Place & { detached?: boolean })[];
  };
  type Resident = { consumer: string; source_host: Named; source: Allocations };
  type Move = Resident &
    Place & { wave: number; loses: Record<"traits" | "aggregates" | "pools", string[]> };
  type Stranded = Resident & { reason: string };
  type Eviction = Resident & { priority: number };
  type Plan = {
    moves: Move[];
    stranded: Stranded[];
    truncated: boolean;
    names: Record<string, string>;
    hosts?: Named[];
    places?: { host: Named }[];
    evictions?: Eviction[];
    minimal?: boolean;
    hints?: { message: string }[];
    emptied?: Named[];
    before?: number;
    after?: number;
  };
  type Domain = Named & {
    survives: boolean;
    exact: boolean;
    consumers: number;
    stranded: number;
    limited_by: string[];
  };

  type Event = {
    time: string;
    user_id: string | null;
    request_id: string | null;
    action: string;
    provider: { uuid: string; name: string | null } | null;
    consumer: string | null;
    before: any;
    after: any;
  };
  type Fix = {
    description: string;
    host?: Named;
    method: string;
    path: string;
    microversion: string;
    body: object;
  };
  type Finding = {
    code: string;
    message: string;
    remedy: string;
    fixes: Fix[];
    provider: Named | null;
    consumer: Consumer | null;
  };
  type Audit = Page & {
    findings: Finding[];
    total: number;
    doubts?: string[];
    warnings?: string[];
    cell_down?: boolean;
  };
}

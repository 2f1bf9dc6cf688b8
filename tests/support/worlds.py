"""Seeded random clouds, and random queries about them.

    rng = Random(seed)
    world = random_world(rng)
    world.load_into(cloud)  # Or, for volume, `world.index()`.
    ask = random_ask(rng, world)
    oracle.check_reply(world, ask, cloud.get(ask.path, version=ask.version).json)

Names are few and amounts small, so that providers compete and about a third of the queries fit.
"""

import uuid
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from random import Random

from placement.engine.index.index import Index
from placement.model.inventory import Inventory
from placement.model.provider import Provider, ProviderState
from tests.support.cloud import SHARING, Cloud

CLASSES = ("VCPU", "MEMORY_MB", "DISK_GB", "CUSTOM_WIDGET")
TRAITS = ("HW_CPU_X86_AVX2", "STORAGE_DISK_SSD", "CUSTOM_GOLD")
AGGREGATES = tuple(f"a99e6a7e-0000-4000-8000-00000000000{n}" for n in range(3))
# Each changes the grammar or the reply, or is the last before such a change.
CANDIDATE_VERSIONS = (10, 11, 12, 16, 17, 21, 22, 24, 25, 26, 27, 28, 29, *range(31, 37), 38, 39)


@dataclass(eq=False)
class Node:
    """A provider."""

    id: int
    uuid: str
    name: str
    parent: str | None = None
    inventories: dict[str, Inventory] = field(default_factory=dict)
    used: Counter[str] = field(default_factory=Counter)
    traits: set[str] = field(default_factory=set)
    aggregates: set[str] = field(default_factory=set)

    def capacity(self, name: str) -> int:
        stock = self.inventories[name]
        return int((stock.total - stock.reserved) * stock.allocation_ratio)


@dataclass
class World:
    nodes: dict[str, Node] = field(default_factory=dict)
    last_id: int = 0

    def add(self, parent: Node | None = None, **fields: object) -> Node:
        self.last_id += 1
        # UUIDs do not sort in the order of creation.
        identity = str(uuid.UUID(int=Random(self.last_id).getrandbits(128), version=4))
        node = Node(self.last_id, identity, f"p{self.last_id}", parent and parent.uuid, **fields)
        self.nodes[node.uuid] = node
        return node

    def roots(self) -> list[Node]:
        return [node for node in self.nodes.values() if node.parent is None]

    def lineage(self, node: Node) -> list[Node]:
        """The node and its ancestors, ending with its root."""
        return [node, *self.lineage(self.nodes[node.parent])] if node.parent else [node]

    def root(self, node: Node) -> Node:
        return self.lineage(node)[-1]

    def tree(self, node: Node) -> list[Node]:
        root = self.root(node)
        return [other for other in self.nodes.values() if self.root(other) is root]

    def state(self, node: Node) -> ProviderState:
        root = self.root(node).uuid
        return ProviderState(
            Provider(node.id, node.uuid, node.name, node.parent, root, 0, 0, 0.0),
            dict(node.inventories),
            {name: node.used[name] for name in node.inventories},
            tuple(sorted(node.traits)),
            tuple(sorted(node.aggregates)),
        )

    def index(self) -> Index:
        index = Index()
        index.known_classes, index.known_traits = set(CLASSES), {*TRAITS, SHARING}
        index.update(map(self.state, self.nodes.values()))
        return index

    def load_into(self, cloud: Cloud) -> None:
        """Create it through the API. What a provider has in use is held by one consumer."""
        cloud.put(f"/resource_classes/{CLASSES[-1]}")
        cloud.put(f"/traits/{TRAITS[-1]}")
        for node in sorted(self.nodes.values(), key=lambda node: len(self.lineage(node))):
            cloud.add_host(
                node.name,
                uuid=node.uuid,
                parent=node.parent,
                traits=sorted(node.traits),
                aggregates=sorted(node.aggregates),
            )
            if used := +node.used:
                # Usage may break the final inventory's rules, so it is taken first.
                cloud.set_inventories(node.uuid, **used)
                cloud.allocate({node.uuid: used})
            if node.inventories:
                records = {name: stock._asdict() for name, stock in node.inventories.items()}
                cloud.set_inventories(node.uuid, **records)


@dataclass
class AskedGroup:
    suffix: str = ""
    resources: dict[str, int] = field(default_factory=dict)
    required: list[frozenset[str]] = field(default_factory=list)
    forbidden: set[str] = field(default_factory=set)
    member_of: list[frozenset[str]] = field(default_factory=list)
    not_member_of: set[str] = field(default_factory=set)
    in_tree: str | None = None

    def parameters(self) -> Iterator[tuple[str, str]]:
        if self.resources:
            yield "resources", ",".join(f"{name}:{n}" for name, n in self.resources.items())
        singles = [name for clause in self.required if len(clause) == 1 for name in clause]
        if singles or self.forbidden:
            yield "required", _trait_list(singles, self.forbidden)
        yield from (("required", _any_of(clause)) for clause in self.required if len(clause) > 1)
        yield from (("member_of", _any_of(clause)) for clause in self.member_of)
        if self.not_member_of:
            yield "member_of", "!" + _any_of(self.not_member_of)
        if self.in_tree:
            yield "in_tree", self.in_tree


@dataclass
class Ask:
    """A query for candidates at microversion 1.`minor`. It has no limit."""

    groups: list[AskedGroup]
    minor: int = 39
    group_policy: str | None = None
    root_required: set[str] = field(default_factory=set)
    root_forbidden: set[str] = field(default_factory=set)
    same_subtrees: list[list[str]] = field(default_factory=list)

    @property
    def version(self) -> str:
        return f"1.{self.minor}"

    @property
    def query(self) -> str:
        pairs = [(key + g.suffix, value) for g in self.groups for key, value in g.parameters()]
        pairs.append(("group_policy", self.group_policy))
        pairs.append(("root_required", _trait_list(self.root_required, self.root_forbidden)))
        pairs += [("same_subtree", ",".join(suffixes)) for suffixes in self.same_subtrees]
        return "&".join(f"{key}={value}" for key, value in pairs if value)

    @property
    def path(self) -> str:
        return f"/allocation_candidates?{self.query}"


def random_world(rng: Random, trees: int = 4, largest_tree: int = 5) -> World:
    """Some trees repeat an earlier one but for usage, as the hosts of a real cloud do."""
    world = World()
    blueprints = [rng.random()]
    for _ in range(trees):
        blueprints.append(rng.choice(blueprints) if rng.random() < 0.4 else rng.random())
        builder = Random(blueprints[-1])
        tree = [_furnish(builder, world.add())]
        for _ in range(builder.randrange(largest_tree)):
            tree.append(_furnish(builder, world.add(builder.choice(tree))))
    for node in world.nodes.values():
        if rng.random() < 0.4:
            _use(rng, node)
    return world


def change_at_random(rng: Random, world: World) -> None:
    """Add, remove, move or refurnish one provider, or change what it has in use."""
    nodes = list(world.nodes.values())
    node = rng.choice(nodes)
    outside = [other.uuid for other in nodes if node not in world.lineage(other)]
    match rng.choice(["add", "remove", "move", "refurnish", "share", "use"]):
        case "add":
            _furnish(rng, world.add(rng.choice([node, None])))
        case "remove" if outside:
            world.nodes = {uuid: world.nodes[uuid] for uuid in outside}
        case "move":
            node.parent = rng.choice([*outside, None])
        case "refurnish":
            _furnish(rng, node)
        case "share":
            node.traits ^= {SHARING}
        case _:
            _use(rng, node)


def random_ask(rng: Random, world: World, minor: int = 39, most_groups: int = 3) -> Ask:
    """A valid query that may use any of the grammar of its version."""
    count = rng.randint(0, most_groups) if minor >= 25 else 0
    suffixes = [f"_g{n}" if minor >= 33 and n % 2 else str(n + 1) for n in range(count)]
    groups = [_random_group(rng, world, minor, suffix) for suffix in suffixes]
    if not groups or rng.random() < 0.5:
        groups.append(_random_group(rng, world, minor, ""))
    rng.shuffle(groups)
    ask = Ask(groups, minor)
    if minor >= 25:
        ask.group_policy = rng.choice(["none", "isolate"] + [None] * (count < 2))
    if minor >= 35 and rng.random() < 0.25:
        for trait in rng.sample(TRAITS, rng.choice([1, 1, 2])):
            rng.choice([ask.root_required, ask.root_forbidden]).add(trait)
    while minor >= 36 and suffixes and rng.random() < 0.35:
        ask.same_subtrees.append(rng.sample(suffixes, rng.randint(min(2, count), count)))
    tied = {suffix for rule in ask.same_subtrees for suffix in rule}
    for group in groups[1:]:
        if group.suffix in tied and rng.random() < 0.35:
            group.resources = {}
            if not any(group.parameters()):
                group.forbidden = {rng.choice(TRAITS)}
    return ask


def _furnish(rng: Random, node: Node) -> Node:
    node.inventories = {name: _random_inventory(rng) for name in _some(rng, CLASSES, 0.65)}
    node.used = Counter({name: n for name, n in node.used.items() if name in node.inventories})
    node.traits = {*_some(rng, TRAITS, 0.4), *_some(rng, [SHARING], 0.18)}
    node.aggregates = set(_some(rng, AGGREGATES, 0.35))
    return node


def _random_inventory(rng: Random) -> Inventory:
    total = rng.choice([1, 2, 3, 4, 4, 8])
    oddities = {
        "reserved": rng.randint(0, total),
        "min_unit": 2,
        "max_unit": rng.randint(1, 3),
        "step_size": 2,
        "allocation_ratio": rng.choice([0.7, 1.5, 4.0]),
    }
    return Inventory(total, **{key: oddities[key] for key in _some(rng, list(oddities), 0.1)})


def _use(rng: Random, node: Node) -> None:
    """Now and then this over-commits."""
    names = _some(rng, list(node.inventories), 0.6)
    node.used = Counter({name: rng.randint(1, node.capacity(name) + 1) for name in names})


def _random_group(rng: Random, world: World, minor: int, suffix: str) -> AskedGroup:
    def sometimes(since: int, chance: float = 0.15) -> bool:
        return minor >= since and rng.random() < chance

    names = rng.sample(CLASSES, rng.choice([1, 1, 1, 2] if suffix else [1, 2, 2, 3]))
    group = AskedGroup(suffix, {name: rng.choice([1, 1, 1, 2, 2, 3]) for name in names})
    while sometimes(17, 0.2):
        group.required.append(frozenset(rng.sample(TRAITS, 2 if sometimes(39, 0.5) else 1)))
    if sometimes(22):
        group.forbidden = {rng.choice([*TRAITS, SHARING])}
        group.required = [clause for clause in group.required if clause != group.forbidden]
    while sometimes(24 if group.member_of else 21, 0.2):
        group.member_of.append(frozenset(rng.sample(AGGREGATES, rng.randint(1, 2))))
    if sometimes(32, 0.12):
        group.not_member_of = set(rng.sample(AGGREGATES, rng.choice([1, 1, 2])))
    if sometimes(31, 0.1):
        group.in_tree = rng.choice(list(world.nodes))
    return group


def _some(rng: Random, names: Sequence[str], chance: float) -> list[str]:
    return [name for name in names if rng.random() < chance]


def _trait_list(required: Iterable[str], forbidden: Iterable[str]) -> str:
    return ",".join([*sorted(required), *(f"!{name}" for name in sorted(forbidden))])


def _any_of(names: Iterable[str]) -> str:
    joined = ",".join(sorted(names))
    return f"in:{joined}" if "," in joined else joined

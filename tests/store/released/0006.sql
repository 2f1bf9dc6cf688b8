BEGIN TRANSACTION;
CREATE TABLE aggregate_names (
	uuid VARCHAR(36) NOT NULL,
	name VARCHAR(255) NOT NULL,
	kind VARCHAR(255),
	CONSTRAINT pk_aggregate_names PRIMARY KEY (uuid),
	CONSTRAINT uq_aggregate_names_name UNIQUE (name)
);
INSERT INTO "aggregate_names" VALUES('fc3ae951-ab0e-4b8d-bc49-4da36f945d8e','zone-ä','zone');
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0006');
CREATE TABLE allocations (
	consumer_uuid VARCHAR(36) NOT NULL,
	provider_id INTEGER NOT NULL,
	class_id INTEGER NOT NULL,
	amount BIGINT NOT NULL,
	CONSTRAINT pk_allocations PRIMARY KEY (consumer_uuid, provider_id, class_id),
	CONSTRAINT fk_allocations_consumer_uuid FOREIGN KEY(consumer_uuid) REFERENCES consumers (uuid),
	CONSTRAINT fk_allocations_provider_id FOREIGN KEY(provider_id, class_id) REFERENCES inventories (provider_id, class_id)
);
INSERT INTO "allocations" VALUES('6b2c594c-5bc9-4374-a191-291fbbe4e77d',2,1,2);
INSERT INTO "allocations" VALUES('6b2c594c-5bc9-4374-a191-291fbbe4e77d',3,11,1);
INSERT INTO "allocations" VALUES('6b2c594c-5bc9-4374-a191-291fbbe4e77d',3,22,5);
INSERT INTO "allocations" VALUES('6b2c594c-5bc9-4374-a191-291fbbe4e77d',5,3,1073741824);
INSERT INTO "allocations" VALUES('28536186-c476-4987-b8f4-222accf3f72a',4,1,1);
INSERT INTO "allocations" VALUES('cd29194d-fcf5-42bd-9c85-938f3661018f',4,1,1);
INSERT INTO "allocations" VALUES('cd29194d-fcf5-42bd-9c85-938f3661018f',4,2,512);
INSERT INTO "allocations" VALUES('cd29194d-fcf5-42bd-9c85-938f3661018f',5,3,10);
INSERT INTO "allocations" VALUES('cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449',4,1,3);
INSERT INTO "allocations" VALUES('39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f',2,1,2);
INSERT INTO "allocations" VALUES('5f103c7d-0f30-4f73-94b9-3f18a028a89d',4,1,2);
INSERT INTO "allocations" VALUES('4fe2e1b9-32ea-4204-9266-cfc6e166f1ae',2,1,1);
INSERT INTO "allocations" VALUES('4fe2e1b9-32ea-4204-9266-cfc6e166f1ae',3,11,1);
INSERT INTO "allocations" VALUES('1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0',4,1,1);
INSERT INTO "allocations" VALUES('2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe',4,1,1);
INSERT INTO "allocations" VALUES('93a2453f-7115-494a-9ff2-b31439ceb538',2,1,1);
CREATE TABLE claim_labels (
	claim_uuid VARCHAR(36) NOT NULL,
	name VARCHAR(255) NOT NULL,
	value VARCHAR(255) NOT NULL,
	CONSTRAINT pk_claim_labels PRIMARY KEY (claim_uuid, name),
	CONSTRAINT fk_claim_labels_claim_uuid FOREIGN KEY(claim_uuid) REFERENCES claims (uuid) ON DELETE CASCADE
);
INSERT INTO "claim_labels" VALUES('596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5','job','17');
CREATE TABLE claims (
	uuid VARCHAR(36) NOT NULL,
	version BIGINT NOT NULL,
	state VARCHAR(16) NOT NULL,
	project_id VARCHAR(255) NOT NULL,
	user_id VARCHAR(255) NOT NULL,
	request_digest VARCHAR(64) NOT NULL,
	member_count INTEGER NOT NULL,
	members TEXT NOT NULL,
	expires_at DOUBLE,
	created_at DOUBLE NOT NULL,
	ended_at DOUBLE, details TEXT,
	CONSTRAINT pk_claims PRIMARY KEY (uuid)
);
INSERT INTO "claims" VALUES('9bf4ba28-5927-4d18-b788-b4f8218db440',0,'confirmed','project','user','fed0565f15789ed13d99fd3e7e6f78e207274694a4b8915773cae935e87f4550',2,'[["cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449","16d0999f-96e1-4708-803e-2a48363a70c6","Zürich-计算-🖥 ''a\\b\"",{"16d0999f-96e1-4708-803e-2a48363a70c6":{"VCPU":1,"MEMORY_MB":512},"e385e341-e0ef-4816-8792-bfd48beebd65":{"DISK_GB":10}},{"":["16d0999f-96e1-4708-803e-2a48363a70c6","e385e341-e0ef-4816-8792-bfd48beebd65"]},null,null],["cd29194d-fcf5-42bd-9c85-938f3661018f","16d0999f-96e1-4708-803e-2a48363a70c6","Zürich-计算-🖥 ''a\\b\"",{"16d0999f-96e1-4708-803e-2a48363a70c6":{"VCPU":1,"MEMORY_MB":512},"e385e341-e0ef-4816-8792-bfd48beebd65":{"DISK_GB":10}},{"":["16d0999f-96e1-4708-803e-2a48363a70c6","e385e341-e0ef-4816-8792-bfd48beebd65"]},null,null]]',NULL,1.79827787961037063599e+09,NULL,NULL);
INSERT INTO "claims" VALUES('2108fa9c-82c3-4b88-aac3-0afccf77e730',1,'released','project','user','98a16b49572b7fcf6514c2e7402e80974880b80e75110b76fcfab3b35e88a2e1',1,'[["29e22226-0d99-4e89-94b1-7aa664b8de6b","b126349f-f664-4af3-a0a6-9eb941c6acc2","cn1",{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":{"VCPU":1},"b126349f-f664-4af3-a0a6-9eb941c6acc2":{"MEMORY_MB":512},"e385e341-e0ef-4816-8792-bfd48beebd65":{"DISK_GB":10}},{"":["2fdcc644-8d1d-4972-8fc9-fac3a85c919f","b126349f-f664-4af3-a0a6-9eb941c6acc2","e385e341-e0ef-4816-8792-bfd48beebd65"]},null,null]]',NULL,1.79827787971288132664e+09,1.79827787973769402498e+09,NULL);
INSERT INTO "claims" VALUES('38a8e55a-97ca-4b3e-85c9-c665fa927681',0,'moving','project','user','964d5c284e616c963fb701a3f82c18cd3fb1fb6b87081bbc123cd1b94f068dd2',1,'[["39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f","b126349f-f664-4af3-a0a6-9eb941c6acc2","cn1",{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":{"VCPU":2}},{"1":["2fdcc644-8d1d-4972-8fc9-fac3a85c919f"]},"5f103c7d-0f30-4f73-94b9-3f18a028a89d",{"16d0999f-96e1-4708-803e-2a48363a70c6":{"VCPU":2}}]]',NULL,1.79827787985143733025e+09,NULL,'{"concessions":{"39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f":{"loses":{"traits":[],"aggregates":[],"pools":[]},"breaks":[]}}}');
INSERT INTO "claims" VALUES('4311bf4d-eb44-46c4-bfe3-5f06f79c4ba2',1,'expired','project','user','e95b54b293e893d6bb4f6a95c6e5a567390f1774d86ccdea6c91b134ecef0499',1,'[["56cc66b3-6f52-4464-b7e7-bdd97637561f","16d0999f-96e1-4708-803e-2a48363a70c6","Zürich-计算-🖥 ''a\\b\"",{"16d0999f-96e1-4708-803e-2a48363a70c6":{"VCPU":1,"MEMORY_MB":512},"e385e341-e0ef-4816-8792-bfd48beebd65":{"DISK_GB":10}},{"":["16d0999f-96e1-4708-803e-2a48363a70c6","e385e341-e0ef-4816-8792-bfd48beebd65"]},null,null]]',NULL,1.79827787988964939115e+09,1.79827787994555687899e+09,NULL);
INSERT INTO "claims" VALUES('cb1f71ba-a8e7-463f-8b4e-c6dafe4661e1',0,'held','project','user','a2f1500d1be2c6d172f1d243c8ac5fa95131a03b5e71ddac54f5bb3c5ea08563',1,'[["4fe2e1b9-32ea-4204-9266-cfc6e166f1ae","b126349f-f664-4af3-a0a6-9eb941c6acc2","cn1",{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":{"VCPU":1},"9176b621-bd0c-4364-bf03-db980b5b7ca5":{"VGPU":1}},{"":["2fdcc644-8d1d-4972-8fc9-fac3a85c919f"],"_GPU":["9176b621-bd0c-4364-bf03-db980b5b7ca5"]},null,null]]',4.95187794006701278689e+09,1.79827788006661105153e+09,NULL,NULL);
INSERT INTO "claims" VALUES('596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5',0,'confirmed','project','user','a72161b1c6ba2d660efe95b1f541cb3c3923e428a1bed86bf861ba74b72d012d',2,'[["2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe","16d0999f-96e1-4708-803e-2a48363a70c6","Zürich-计算-🖥 ''a\\b\"",{"16d0999f-96e1-4708-803e-2a48363a70c6":{"VCPU":1}},{"":["16d0999f-96e1-4708-803e-2a48363a70c6"]},null,null],["93a2453f-7115-494a-9ff2-b31439ceb538","b126349f-f664-4af3-a0a6-9eb941c6acc2","cn1",{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":{"VCPU":1}},{"":["2fdcc644-8d1d-4972-8fc9-fac3a85c919f"]},null,null]]',NULL,1.79827788030485558514e+09,NULL,'{"priority":5,"labels":{"job":"17"}}');
CREATE TABLE consumer_groups (
	name VARCHAR(255) NOT NULL,
	affinity TEXT NOT NULL,
	CONSTRAINT pk_consumer_groups PRIMARY KEY (name)
);
INSERT INTO "consumer_groups" VALUES('596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5','["different_hosts",[],null]');
CREATE TABLE consumer_rules (
	consumer_uuid VARCHAR(36) NOT NULL,
	kept_by VARCHAR(36) NOT NULL,
	"query" TEXT,
	source VARCHAR(16) NOT NULL,
	query_set_at DOUBLE,
	group_name VARCHAR(255),
	pinned INTEGER NOT NULL,
	priority INTEGER NOT NULL,
	labels TEXT NOT NULL,
	CONSTRAINT pk_consumer_rules PRIMARY KEY (consumer_uuid),
	CONSTRAINT fk_consumer_rules_kept_by FOREIGN KEY(kept_by) REFERENCES consumers (uuid) ON DELETE CASCADE,
	CONSTRAINT fk_consumer_rules_group_name FOREIGN KEY(group_name) REFERENCES consumer_groups (name)
);
INSERT INTO "consumer_rules" VALUES('cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','resources=VCPU:1,MEMORY_MB:512,DISK_GB:10','claim',1.79827787961037063599e+09,NULL,0,0,'{}');
INSERT INTO "consumer_rules" VALUES('cd29194d-fcf5-42bd-9c85-938f3661018f','cd29194d-fcf5-42bd-9c85-938f3661018f','resources=VCPU:1,MEMORY_MB:512,DISK_GB:10','claim',1.79827787961037063599e+09,NULL,0,0,'{}');
INSERT INTO "consumer_rules" VALUES('4fe2e1b9-32ea-4204-9266-cfc6e166f1ae','4fe2e1b9-32ea-4204-9266-cfc6e166f1ae','resources=VCPU:1&resources_GPU=VGPU:1','claim',1.79827788006661105153e+09,NULL,0,0,'{}');
INSERT INTO "consumer_rules" VALUES('1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0','1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0','resources=VCPU:1&required=!CUSTOM_FAST','search',1.79827788021500539782e+09,NULL,1,7,'{"name":"wéb-1"}');
INSERT INTO "consumer_rules" VALUES('2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe','2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe','resources=VCPU:1','claim',1.79827788030485558514e+09,'596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5',0,5,'{"job":"17"}');
INSERT INTO "consumer_rules" VALUES('93a2453f-7115-494a-9ff2-b31439ceb538','93a2453f-7115-494a-9ff2-b31439ceb538','resources=VCPU:1','claim',1.79827788030485558514e+09,'596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5',0,5,'{"job":"17"}');
CREATE TABLE consumers (
	uuid VARCHAR(36) NOT NULL,
	project_id VARCHAR(255) NOT NULL,
	user_id VARCHAR(255) NOT NULL,
	consumer_type VARCHAR(255),
	generation BIGINT NOT NULL,
	version BIGINT NOT NULL,
	claim_uuid VARCHAR(36),
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_consumers PRIMARY KEY (uuid),
	CONSTRAINT fk_consumers_claim_uuid FOREIGN KEY(claim_uuid) REFERENCES claims (uuid)
);
INSERT INTO "consumers" VALUES('6b2c594c-5bc9-4374-a191-291fbbe4e77d','研究','Zoë','INSTANCE',1,0,NULL,1.79827787946995115275e+09,1.79827787946995115275e+09);
INSERT INTO "consumers" VALUES('28536186-c476-4987-b8f4-222accf3f72a','p','u',NULL,1,0,NULL,1.79827787952112746238e+09,1.79827787952112746238e+09);
INSERT INTO "consumers" VALUES('cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','project','user','INSTANCE',2,1,NULL,1.79827787961037063599e+09,1.79827787965697765346e+09);
INSERT INTO "consumers" VALUES('cd29194d-fcf5-42bd-9c85-938f3661018f','project','user','INSTANCE',1,0,'9bf4ba28-5927-4d18-b788-b4f8218db440',1.79827787961037063599e+09,1.79827787961037063599e+09);
INSERT INTO "consumers" VALUES('39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f','project','user','INSTANCE',2,2,'38a8e55a-97ca-4b3e-85c9-c665fa927681',1.79827787981330800056e+09,1.79827787985143733025e+09);
INSERT INTO "consumers" VALUES('5f103c7d-0f30-4f73-94b9-3f18a028a89d','project','user','INSTANCE',1,0,'38a8e55a-97ca-4b3e-85c9-c665fa927681',1.79827787985143733025e+09,1.79827787985143733025e+09);
INSERT INTO "consumers" VALUES('4fe2e1b9-32ea-4204-9266-cfc6e166f1ae','project','user','INSTANCE',1,0,'cb1f71ba-a8e7-463f-8b4e-c6dafe4661e1',1.79827788006661105153e+09,1.79827788006661105153e+09);
INSERT INTO "consumers" VALUES('1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0','project','user','INSTANCE',1,1,NULL,1.79827788021161222463e+09,1.79827788021161222463e+09);
INSERT INTO "consumers" VALUES('2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe','project','user','INSTANCE',1,0,'596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5',1.79827788030485558514e+09,1.79827788030485558514e+09);
INSERT INTO "consumers" VALUES('93a2453f-7115-494a-9ff2-b31439ceb538','project','user','INSTANCE',1,0,'596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5',1.79827788030485558514e+09,1.79827788030485558514e+09);
CREATE TABLE flavors (
	name VARCHAR(255) NOT NULL,
	request TEXT NOT NULL,
	source VARCHAR(16) NOT NULL,
	CONSTRAINT pk_flavors PRIMARY KEY (name)
);
INSERT INTO "flavors" VALUES('small','{"query":"resources=VCPU:1,MEMORY_MB:512"}','given');
INSERT INTO "flavors" VALUES('g1.small','{"flavor":{"vcpus":2,"ram":1024,"disk":0,"ephemeral":0,"swap":0,"extra_specs":{"resources:VGPU":"1"}}}','nova');
CREATE TABLE history (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40),
	global_request_id VARCHAR(40),
	user_id VARCHAR(255),
	action VARCHAR(64) NOT NULL,
	provider_uuid VARCHAR(36),
	consumer_uuid VARCHAR(36),
	detail TEXT NOT NULL, token VARCHAR(16),
	CONSTRAINT pk_history PRIMARY KEY (id)
);
INSERT INTO "history" VALUES(1,1.79827787898365187638e+09,'req-e3af60eb-d039-42b1-822c-4ff9909f27a0',NULL,'admin','provider.create','b126349f-f664-4af3-a0a6-9eb941c6acc2',NULL,'{"before":null,"after":{"name":"cn1","parent_provider_uuid":null}}','2ad12072cb806859');
INSERT INTO "history" VALUES(2,1.79827787901938438417e+09,'req-46b24a96-ccbf-4069-9bf1-d8f93f1207bf',NULL,'admin','inventories.update','b126349f-f664-4af3-a0a6-9eb941c6acc2',NULL,'{"before":{},"after":{"MEMORY_MB":{"total":65536,"reserved":0,"min_unit":256,"max_unit":2147483647,"step_size":256,"allocation_ratio":1.0}}}','7fad82669e1bd6b7');
INSERT INTO "history" VALUES(3,1.79827787905197215073e+09,'req-ff8140ea-44af-49cd-84e9-cac65cfb0441',NULL,'admin','traits.update','b126349f-f664-4af3-a0a6-9eb941c6acc2',NULL,'{"before":[],"after":["HW_CPU_X86_AVX2"]}','93fc1e7374b105e4');
INSERT INTO "history" VALUES(4,1.79827787909158635136e+09,'req-5d9bc182-f674-4638-b19e-37625bf3c8f8',NULL,'admin','aggregates.update','b126349f-f664-4af3-a0a6-9eb941c6acc2',NULL,'{"before":[],"after":["fc3ae951-ab0e-4b8d-bc49-4da36f945d8e"]}','b7410fbe6a1602ba');
INSERT INTO "history" VALUES(5,1.79827787911432695391e+09,'req-8850ecfb-4540-48ae-9325-2dfd9b40c265',NULL,'admin','provider.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f',NULL,'{"before":null,"after":{"name":"cn1_numa0","parent_provider_uuid":"b126349f-f664-4af3-a0a6-9eb941c6acc2"}}','10c70a4772d9d015');
INSERT INTO "history" VALUES(6,1.79827787914092969891e+09,'req-93f22537-1c76-422a-921b-141c9c7b8ef7',NULL,'admin','inventories.update','2fdcc644-8d1d-4972-8fc9-fac3a85c919f',NULL,'{"before":{},"after":{"VCPU":{"total":16,"reserved":2,"min_unit":1,"max_unit":8,"step_size":1,"allocation_ratio":1.1}}}','2d7e4d4f1dbece7e');
INSERT INTO "history" VALUES(7,1.79827787915653848648e+09,'req-b590ab39-c5dd-4418-90bf-05e33bae3ac9',NULL,'admin','provider.create','9176b621-bd0c-4364-bf03-db980b5b7ca5',NULL,'{"before":null,"after":{"name":"cn1_gpu0","parent_provider_uuid":"2fdcc644-8d1d-4972-8fc9-fac3a85c919f"}}','68c5e24db0e63070');
INSERT INTO "history" VALUES(8,1.79827787919645595555e+09,'req-b66394df-912c-4e09-a46c-b15de07dc722',NULL,'admin','resource_class.create',NULL,NULL,'{"before":null,"after":"CUSTOM_MAGIC"}','35e5c907bb43281b');
INSERT INTO "history" VALUES(9,1.79827787923129796981e+09,'req-e535ad3e-d613-4df3-bd89-d650113b591f',NULL,'admin','inventories.update','9176b621-bd0c-4364-bf03-db980b5b7ca5',NULL,'{"before":{},"after":{"VGPU":{"total":4,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}','cebec254a51437d2');
INSERT INTO "history" VALUES(10,1.79827787926861691475e+09,'req-c7db8257-23d7-4c6b-a369-6bc7193e3958',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_FAST"}','dca6a0ac30b42642');
INSERT INTO "history" VALUES(11,1.79827787929254937176e+09,'req-13ee78cf-97f1-4dfe-9eee-bf35e383b696',NULL,'admin','traits.update','9176b621-bd0c-4364-bf03-db980b5b7ca5',NULL,'{"before":[],"after":["CUSTOM_FAST"]}','5556c1184de5a2fd');
INSERT INTO "history" VALUES(12,1.79827787929658269882e+09,'req-5340b58a-2a89-44ca-a1d7-0309574ae1df',NULL,'admin','provider.create','16d0999f-96e1-4708-803e-2a48363a70c6',NULL,'{"before":null,"after":{"name":"Zürich-计算-🖥 ''a\\b\"","parent_provider_uuid":null}}','31f22cfbaf08cd82');
INSERT INTO "history" VALUES(13,1.79827787931920790674e+09,'req-59f6ef0f-62a9-4f46-898f-103d7ee8d6df',NULL,'admin','inventories.update','16d0999f-96e1-4708-803e-2a48363a70c6',NULL,'{"before":{},"after":{"VCPU":{"total":32,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"MEMORY_MB":{"total":32768,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}','49dc181a94d9ef33');
INSERT INTO "history" VALUES(14,1798277879.33069,'req-82bd8cdc-4dfa-4ce8-88b9-03072210f6c2',NULL,'admin','aggregates.update','16d0999f-96e1-4708-803e-2a48363a70c6',NULL,'{"before":[],"after":["fc3ae951-ab0e-4b8d-bc49-4da36f945d8e"]}','109a3aa6f43caab6');
INSERT INTO "history" VALUES(15,1.79827787934797430043e+09,'req-877c1391-f672-41e5-b393-fa485b68fd75',NULL,'admin','provider.create','e385e341-e0ef-4816-8792-bfd48beebd65',NULL,'{"before":null,"after":{"name":"pool","parent_provider_uuid":null}}','437cae7ad7a1ffad');
INSERT INTO "history" VALUES(16,1.79827787936887788775e+09,'req-24d4651f-22fd-421e-a46b-86d74b3d8bd9',NULL,'admin','inventories.update','e385e341-e0ef-4816-8792-bfd48beebd65',NULL,'{"before":{},"after":{"DISK_GB":{"total":2147483647,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}','59514a163babc714');
INSERT INTO "history" VALUES(17,1.79827787938478469847e+09,'req-2d01e68a-3e1c-42dc-84b2-27d3b5779e6b',NULL,'admin','traits.update','e385e341-e0ef-4816-8792-bfd48beebd65',NULL,'{"before":[],"after":["MISC_SHARES_VIA_AGGREGATE"]}','661866c5e321bb74');
INSERT INTO "history" VALUES(18,1.79827787939975070954e+09,'req-68b4a0ee-1453-4980-b94d-f50236496e45',NULL,'admin','aggregates.update','e385e341-e0ef-4816-8792-bfd48beebd65',NULL,'{"before":[],"after":["fc3ae951-ab0e-4b8d-bc49-4da36f945d8e"]}','e28cb756bab92a33');
INSERT INTO "history" VALUES(19,1.79827787940818834304e+09,'req-827ffcee-611b-4e4e-af7b-974fb5a43365',NULL,'admin','provider.create','ef9e3593-3cc4-4482-997e-4607dbc98c00',NULL,'{"before":null,"after":{"name":"retired","parent_provider_uuid":null}}','c389afcd5a3b35be');
INSERT INTO "history" VALUES(20,1.79827787941777515407e+09,'req-3f59f2fc-e79a-42b4-ad27-3fd52e1f65e9',NULL,'admin','inventories.update','ef9e3593-3cc4-4482-997e-4607dbc98c00',NULL,'{"before":{},"after":{"VCPU":{"total":1,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}','c0b504d82e5205c7');
INSERT INTO "history" VALUES(21,1.79827787942905831337e+09,'req-3d7f0bad-b1b7-446f-8b63-095d40a029a4',NULL,'admin','provider.delete','ef9e3593-3cc4-4482-997e-4607dbc98c00',NULL,'{"before":{"name":"retired","parent_provider_uuid":null},"after":null}','ea6e4412e5ae59c0');
INSERT INTO "history" VALUES(22,1.79827787944876503947e+09,'req-fbd10d8b-a7a6-48a0-96d7-b4f0683d57de',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_UNUSED"}','a756f244c6fa7165');
INSERT INTO "history" VALUES(23,1.79827787946995115275e+09,'req-ec608b2e-f807-486b-b8d3-5f0c918ff4a4',NULL,'zoe','allocations.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','6b2c594c-5bc9-4374-a191-291fbbe4e77d','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}','232bc10ab307ed88');
INSERT INTO "history" VALUES(24,1.79827787946995115275e+09,'req-ec608b2e-f807-486b-b8d3-5f0c918ff4a4',NULL,'zoe','allocations.create','9176b621-bd0c-4364-bf03-db980b5b7ca5','6b2c594c-5bc9-4374-a191-291fbbe4e77d','{"before":null,"after":{"resources":{"VGPU":1,"CUSTOM_MAGIC":5},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}','232bc10ab307ed88');
INSERT INTO "history" VALUES(25,1.79827787946995115275e+09,'req-ec608b2e-f807-486b-b8d3-5f0c918ff4a4',NULL,'zoe','allocations.create','e385e341-e0ef-4816-8792-bfd48beebd65','6b2c594c-5bc9-4374-a191-291fbbe4e77d','{"before":null,"after":{"resources":{"DISK_GB":1073741824},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}','232bc10ab307ed88');
INSERT INTO "history" VALUES(26,1.79827787950727534293e+09,'req-117a2d6b-b862-42b9-ada6-3a5ea99f547f',NULL,'admin','inventories.update','9176b621-bd0c-4364-bf03-db980b5b7ca5',NULL,'{"before":{"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}},"after":{"CUSTOM_MAGIC":{"total":3,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}','69b75ed79ed807a8');
INSERT INTO "history" VALUES(27,1.79827787952112746238e+09,'req-07f56038-f48a-4ac5-88fd-da085ebd24e7',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','28536186-c476-4987-b8f4-222accf3f72a','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"p","user_id":"u","consumer_type":null}}','74a60770805eddf1');
INSERT INTO "history" VALUES(28,1.79827787961037063599e+09,'req-0efa5540-e182-4fd8-9497-9a86d3c8b4e1',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"9bf4ba28-5927-4d18-b788-b4f8218db440","state":"confirmed"}}','141246dae0c92fe3');
INSERT INTO "history" VALUES(29,1.79827787961037063599e+09,'req-0efa5540-e182-4fd8-9497-9a86d3c8b4e1',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','141246dae0c92fe3');
INSERT INTO "history" VALUES(30,1.79827787961037063599e+09,'req-0efa5540-e182-4fd8-9497-9a86d3c8b4e1',NULL,'admin','allocations.create','e385e341-e0ef-4816-8792-bfd48beebd65','cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','141246dae0c92fe3');
INSERT INTO "history" VALUES(31,1.79827787961037063599e+09,'req-0efa5540-e182-4fd8-9497-9a86d3c8b4e1',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','cd29194d-fcf5-42bd-9c85-938f3661018f','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','141246dae0c92fe3');
INSERT INTO "history" VALUES(32,1.79827787961037063599e+09,'req-0efa5540-e182-4fd8-9497-9a86d3c8b4e1',NULL,'admin','allocations.create','e385e341-e0ef-4816-8792-bfd48beebd65','cd29194d-fcf5-42bd-9c85-938f3661018f','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','141246dae0c92fe3');
INSERT INTO "history" VALUES(33,1.79827787965697765346e+09,'req-9a6b6373-688e-4b3c-a830-0bee3c7230c9',NULL,'admin','allocations.update','16d0999f-96e1-4708-803e-2a48363a70c6','cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":{"resources":{"VCPU":3},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','c2424707e6338ff7');
INSERT INTO "history" VALUES(34,1.79827787965697765346e+09,'req-9a6b6373-688e-4b3c-a830-0bee3c7230c9',NULL,'admin','allocations.delete','e385e341-e0ef-4816-8792-bfd48beebd65','cb41ab7d-756b-4eb4-b5e1-74d7ec7e9449','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','c2424707e6338ff7');
INSERT INTO "history" VALUES(35,1.79827787971288132664e+09,'req-b8dc4c21-5e44-47e8-80aa-fd6b17ca477f',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"2108fa9c-82c3-4b88-aac3-0afccf77e730","state":"confirmed"}}','69cc393ab496ed6a');
INSERT INTO "history" VALUES(36,1.79827787971288132664e+09,'req-b8dc4c21-5e44-47e8-80aa-fd6b17ca477f',NULL,'admin','allocations.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','69cc393ab496ed6a');
INSERT INTO "history" VALUES(37,1.79827787971288132664e+09,'req-b8dc4c21-5e44-47e8-80aa-fd6b17ca477f',NULL,'admin','allocations.create','b126349f-f664-4af3-a0a6-9eb941c6acc2','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":null,"after":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','69cc393ab496ed6a');
INSERT INTO "history" VALUES(38,1.79827787971288132664e+09,'req-b8dc4c21-5e44-47e8-80aa-fd6b17ca477f',NULL,'admin','allocations.create','e385e341-e0ef-4816-8792-bfd48beebd65','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','69cc393ab496ed6a');
INSERT INTO "history" VALUES(39,1.79827787973769402498e+09,'req-d2a2ec86-e33a-4c5a-bbd8-459d67313c97',NULL,'admin','allocations.delete','b126349f-f664-4af3-a0a6-9eb941c6acc2','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','eccf04ed2caf449a');
INSERT INTO "history" VALUES(40,1.79827787973769402498e+09,'req-d2a2ec86-e33a-4c5a-bbd8-459d67313c97',NULL,'admin','allocations.delete','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','eccf04ed2caf449a');
INSERT INTO "history" VALUES(41,1.79827787973769402498e+09,'req-d2a2ec86-e33a-4c5a-bbd8-459d67313c97',NULL,'admin','allocations.delete','e385e341-e0ef-4816-8792-bfd48beebd65','29e22226-0d99-4e89-94b1-7aa664b8de6b','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','eccf04ed2caf449a');
INSERT INTO "history" VALUES(42,1.79827787973769402498e+09,'req-d2a2ec86-e33a-4c5a-bbd8-459d67313c97',NULL,'admin','claims.release',NULL,NULL,'{"before":{"claim":"2108fa9c-82c3-4b88-aac3-0afccf77e730","state":"confirmed"},"after":{"claim":"2108fa9c-82c3-4b88-aac3-0afccf77e730","state":"released"}}','eccf04ed2caf449a');
INSERT INTO "history" VALUES(43,1.79827787981330800056e+09,'req-a19c75a2-8185-41ba-87cb-277eac96a604',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','fc90d07a2a016c1d');
INSERT INTO "history" VALUES(44,1.79827787985143733025e+09,'req-e0fadbc7-d094-4b36-b110-97d9a796eff7',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"38a8e55a-97ca-4b3e-85c9-c665fa927681","state":"moving"}}','4fadb19baf76c9f5');
INSERT INTO "history" VALUES(45,1.79827787985143733025e+09,'req-e0fadbc7-d094-4b36-b110-97d9a796eff7',NULL,'admin','allocations.delete','16d0999f-96e1-4708-803e-2a48363a70c6','39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f','{"before":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','4fadb19baf76c9f5');
INSERT INTO "history" VALUES(46,1.79827787985143733025e+09,'req-e0fadbc7-d094-4b36-b110-97d9a796eff7',NULL,'admin','allocations.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','39d2e05a-c729-4fa2-bfdb-e5c05fc24a6f','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','4fadb19baf76c9f5');
INSERT INTO "history" VALUES(47,1.79827787985143733025e+09,'req-e0fadbc7-d094-4b36-b110-97d9a796eff7',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','5f103c7d-0f30-4f73-94b9-3f18a028a89d','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','4fadb19baf76c9f5');
INSERT INTO "history" VALUES(48,1.79827787988964939115e+09,'req-fa4df062-85c9-45c7-ac71-0c86fe1de43f',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"4311bf4d-eb44-46c4-bfe3-5f06f79c4ba2","state":"held"}}','5437605693fd6b5f');
INSERT INTO "history" VALUES(49,1.79827787988964939115e+09,'req-fa4df062-85c9-45c7-ac71-0c86fe1de43f',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','56cc66b3-6f52-4464-b7e7-bdd97637561f','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','5437605693fd6b5f');
INSERT INTO "history" VALUES(50,1.79827787988964939115e+09,'req-fa4df062-85c9-45c7-ac71-0c86fe1de43f',NULL,'admin','allocations.create','e385e341-e0ef-4816-8792-bfd48beebd65','56cc66b3-6f52-4464-b7e7-bdd97637561f','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','5437605693fd6b5f');
INSERT INTO "history" VALUES(51,1.79827787994555687899e+09,NULL,NULL,NULL,'allocations.delete','16d0999f-96e1-4708-803e-2a48363a70c6','56cc66b3-6f52-4464-b7e7-bdd97637561f','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','7d3f8812e4215e56');
INSERT INTO "history" VALUES(52,1.79827787994555687899e+09,NULL,NULL,NULL,'allocations.delete','e385e341-e0ef-4816-8792-bfd48beebd65','56cc66b3-6f52-4464-b7e7-bdd97637561f','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}','7d3f8812e4215e56');
INSERT INTO "history" VALUES(53,1.79827787994555687899e+09,NULL,NULL,NULL,'claims.expire',NULL,NULL,'{"before":{"claim":"4311bf4d-eb44-46c4-bfe3-5f06f79c4ba2","state":"held"},"after":{"claim":"4311bf4d-eb44-46c4-bfe3-5f06f79c4ba2","state":"expired"}}','7d3f8812e4215e56');
INSERT INTO "history" VALUES(54,1.79827788006661105153e+09,'req-9201c9b5-5c56-4b6c-b9f5-a5d6ab0bae65',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"cb1f71ba-a8e7-463f-8b4e-c6dafe4661e1","state":"held"}}','a78699fa3ebe50bd');
INSERT INTO "history" VALUES(55,1.79827788006661105153e+09,'req-9201c9b5-5c56-4b6c-b9f5-a5d6ab0bae65',NULL,'admin','allocations.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','4fe2e1b9-32ea-4204-9266-cfc6e166f1ae','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','a78699fa3ebe50bd');
INSERT INTO "history" VALUES(56,1.79827788006661105153e+09,'req-9201c9b5-5c56-4b6c-b9f5-a5d6ab0bae65',NULL,'admin','allocations.create','9176b621-bd0c-4364-bf03-db980b5b7ca5','4fe2e1b9-32ea-4204-9266-cfc6e166f1ae','{"before":null,"after":{"resources":{"VGPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','a78699fa3ebe50bd');
INSERT INTO "history" VALUES(57,1.79827788014271020889e+09,'req-229c6ef5-c4c6-4465-95a5-2a89cbb28497',NULL,'admin','aggregate_name.create',NULL,NULL,'{"before":null,"after":{"uuid":"fc3ae951-ab0e-4b8d-bc49-4da36f945d8e","name":"zone-ä","kind":"zone"}}','694b5272bae93abc');
INSERT INTO "history" VALUES(58,1.79827788015681409839e+09,'req-fcebf510-07d4-4721-86e6-421d91ce7a87',NULL,'admin','quota.create',NULL,NULL,'{"before":null,"after":{"project_id":"project","resources":{"VCPU":100,"CUSTOM_MAGIC":0}}}','b2715ab9287162a6');
INSERT INTO "history" VALUES(59,1.79827788018134808543e+09,'req-afad13f5-be80-4129-8c65-3b17f938cd91',NULL,'admin','flavor.create',NULL,NULL,'{"before":null,"after":{"name":"small","request":{"query":"resources=VCPU:1,MEMORY_MB:512"},"source":"given"}}','0ca6b9a4f7b48a27');
INSERT INTO "history" VALUES(60,1.79827788019206452367e+09,'req-7c2efdd2-45c4-4469-a97e-aa2fdd993a09',NULL,'admin','flavor.create',NULL,NULL,'{"before":null,"after":{"name":"g1.small","request":{"flavor":{"vcpus":2,"ram":1024,"disk":0,"ephemeral":0,"swap":0,"extra_specs":{"resources:VGPU":"1"}}},"source":"nova"}}','d87e4217e5855347');
INSERT INTO "history" VALUES(61,1.79827788021161222463e+09,'req-78cff838-2766-4122-b137-8144bb0d4959','req-dabfd1b9-b5fc-4aa1-9cb7-fd32342a3efe','admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','03e2dc2138529d2e');
INSERT INTO "history" VALUES(62,1.79827788026948356633e+09,'req-c100d275-aab2-4fcb-9551-2a9b4d3ba705',NULL,'admin','rules.update',NULL,'1c9d0ed0-a24d-4fed-bf35-fb0775ec80b0','{"before":{"pinned":false,"priority":0,"labels":{}},"after":{"pinned":true,"priority":7,"labels":{"name":"wéb-1"}}}','47ca71cf7f5bf675');
INSERT INTO "history" VALUES(63,1.79827788030485558514e+09,'req-f6bbd56b-a3e8-429c-9e6a-97eaaaf41f8e',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"596a99b2-7f9c-4b0b-9282-6c9e16f0dcf5","state":"confirmed"}}','e53b99c21d75e366');
INSERT INTO "history" VALUES(64,1.79827788030485558514e+09,'req-f6bbd56b-a3e8-429c-9e6a-97eaaaf41f8e',NULL,'admin','allocations.create','16d0999f-96e1-4708-803e-2a48363a70c6','2f855a60-ff6d-4a6a-b76c-4d55bf2dc0fe','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','e53b99c21d75e366');
INSERT INTO "history" VALUES(65,1.79827788030485558514e+09,'req-f6bbd56b-a3e8-429c-9e6a-97eaaaf41f8e',NULL,'admin','allocations.create','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','93a2453f-7115-494a-9ff2-b31439ceb538','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}','e53b99c21d75e366');
CREATE TABLE inventories (
	provider_id INTEGER NOT NULL,
	class_id INTEGER NOT NULL,
	total INTEGER NOT NULL,
	reserved INTEGER NOT NULL,
	min_unit INTEGER NOT NULL,
	max_unit INTEGER NOT NULL,
	step_size INTEGER NOT NULL,
	allocation_ratio DOUBLE NOT NULL,
	used BIGINT NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_inventories PRIMARY KEY (provider_id, class_id),
	CONSTRAINT fk_inventories_class_id FOREIGN KEY(class_id) REFERENCES resource_classes (id),
	CONSTRAINT fk_inventories_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id)
);
INSERT INTO "inventories" VALUES(1,2,65536,0,256,2147483647,256,1.0,0,1.79827787901938438417e+09,1.79827787901938438417e+09);
INSERT INTO "inventories" VALUES(2,1,16,2,1,8,1,1.1,6,1.79827787914092969891e+09,1.79827787914092969891e+09);
INSERT INTO "inventories" VALUES(3,11,4,0,1,2147483647,1,1.0,2,1.79827787923129796981e+09,1.79827787950727534293e+09);
INSERT INTO "inventories" VALUES(3,22,3,0,1,2147483647,1,1.0,5,1.79827787923129796981e+09,1.79827787950727534293e+09);
INSERT INTO "inventories" VALUES(4,1,32,0,1,2147483647,1,1.0,9,1.79827787931920790674e+09,1.79827787931920790674e+09);
INSERT INTO "inventories" VALUES(4,2,32768,0,1,2147483647,1,1.0,512,1.79827787931920790674e+09,1.79827787931920790674e+09);
INSERT INTO "inventories" VALUES(5,3,2147483647,0,1,2147483647,1,1.0,1073741834,1.79827787936887788775e+09,1.79827787936887788775e+09);
CREATE TABLE journal (
	position INTEGER NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	changes TEXT NOT NULL, commit_order BIGINT, created_at DOUBLE, event_count INTEGER,
	CONSTRAINT pk_journal PRIMARY KEY (position)
);
INSERT INTO "journal" VALUES(32,'187ab9a0ad6ea2c0','c0b504d82e5205c7','[{},["ef9e3593-3cc4-4482-997e-4607dbc98c00"],false,false]',21,1.79827787941777515407e+09,1);
INSERT INTO "journal" VALUES(34,'d07941f0bd5953a8','e28cb756bab92a33','[{},["e385e341-e0ef-4816-8792-bfd48beebd65"],false,false]',19,1.79827787939975070954e+09,1);
INSERT INTO "journal" VALUES(35,'e9989d86dbd2e5f8','437cae7ad7a1ffad','[{},["e385e341-e0ef-4816-8792-bfd48beebd65"],false,false]',16,1.79827787934797430043e+09,1);
INSERT INTO "journal" VALUES(37,'33faeba72b6bbac3','e53b99c21d75e366','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[12,10,1798277880.3048556,{"VCPU":9,"MEMORY_MB":512}],"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[9,6,1798277880.3048556,{"VCPU":6}]},[],false,false]',42,1.79827788030485558514e+09,3);
INSERT INTO "journal" VALUES(38,'b7e2cf6c82821f2e','661866c5e321bb74','[{},["e385e341-e0ef-4816-8792-bfd48beebd65"],false,false]',18,1.79827787938478469847e+09,1);
INSERT INTO "journal" VALUES(39,'29b6c798139b6f7f','a756f244c6fa7165','[{},[],true,false]',23,1.79827787944876503947e+09,1);
INSERT INTO "journal" VALUES(40,'8d008cfb24f642f9','68c5e24db0e63070','[{},["2fdcc644-8d1d-4972-8fc9-fac3a85c919f","9176b621-bd0c-4364-bf03-db980b5b7ca5","b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',8,1.79827787915653848648e+09,1);
INSERT INTO "journal" VALUES(41,'4f79d24e1f781b17','49dc181a94d9ef33','[{},["16d0999f-96e1-4708-803e-2a48363a70c6"],false,false]',14,1.79827787931920790674e+09,1);
INSERT INTO "journal" VALUES(42,'87d7181ed5f81db8','2ad12072cb806859','[{},["b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',2,1.79827787898365187638e+09,1);
INSERT INTO "journal" VALUES(44,'da5742fe3b70a8e9','eccf04ed2caf449a','[{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[6,3,1798277879.7128813,{"VCPU":2}],"e385e341-e0ef-4816-8792-bfd48beebd65":[9,6,1798277879.7128813,{"DISK_GB":1073741834}],"b126349f-f664-4af3-a0a6-9eb941c6acc2":[8,4,1798277879.7128813,{"MEMORY_MB":0}]},[],false,false]',30,1.79827787973769402498e+09,4);
INSERT INTO "journal" VALUES(45,'a8c05c6d5e3dbd46','2d7e4d4f1dbece7e','[{},["2fdcc644-8d1d-4972-8fc9-fac3a85c919f"],false,false]',7,1.79827787914092969891e+09,1);
INSERT INTO "journal" VALUES(46,'4e587c3aef31d7d8','cebec254a51437d2','[{},["9176b621-bd0c-4364-bf03-db980b5b7ca5"],false,false]',10,1.79827787923129796981e+09,1);
INSERT INTO "journal" VALUES(47,'f5a920e32bf9cec6','4fadb19baf76c9f5','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[8,7,1798277879.8514373,{"VCPU":7,"MEMORY_MB":512}],"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[7,4,1798277879.8514373,{"VCPU":4}]},[],false,false]',32,1.79827787985143733025e+09,4);
INSERT INTO "journal" VALUES(48,'0eabdc5e9ba570be','10c70a4772d9d015','[{},["2fdcc644-8d1d-4972-8fc9-fac3a85c919f","b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',6,1.79827787911432695391e+09,1);
INSERT INTO "journal" VALUES(49,'bb46d73af569dad2','31f22cfbaf08cd82','[{},["16d0999f-96e1-4708-803e-2a48363a70c6"],false,false]',13,1.79827787929658269882e+09,1);
INSERT INTO "journal" VALUES(50,'d4e5545de558cdc7','b2715ab9287162a6','[{},[],false,false]',37,1.79827788015681409839e+09,1);
INSERT INTO "journal" VALUES(51,'b7c5f8b4272e81f1','93fc1e7374b105e4','[{},["b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',4,1.79827787905197215073e+09,1);
INSERT INTO "journal" VALUES(52,'6dc8b38496300b41','74a60770805eddf1','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[4,3,1798277879.5211275,{"VCPU":1,"MEMORY_MB":0}]},[],false,false]',26,1.79827787952112746238e+09,1);
INSERT INTO "journal" VALUES(53,'e90fed1f9b147336','35e5c907bb43281b','[{},[],true,false]',9,1.79827787919645595555e+09,1);
INSERT INTO "journal" VALUES(55,'39434af3a345ad3d','b7410fbe6a1602ba','[{},["b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',5,1.79827787909158635136e+09,1);
INSERT INTO "journal" VALUES(56,'fc3fb170de40361d','d87e4217e5855347','[{},[],false,false]',39,1.79827788019206452367e+09,1);
INSERT INTO "journal" VALUES(57,'09f6f7a6ef1082da','f9baf15ddba81052','[{},[],true,false]',1,1.79827787885048174859e+09,0);
INSERT INTO "journal" VALUES(60,'be0e3209750616ea','dca6a0ac30b42642','[{},[],true,false]',11,1.79827787926861691475e+09,1);
INSERT INTO "journal" VALUES(61,'7265a16bc04592a6','7d3f8812e4215e56','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[10,8,1798277879.8896494,{"VCPU":7,"MEMORY_MB":512}],"e385e341-e0ef-4816-8792-bfd48beebd65":[11,7,1798277879.8896494,{"DISK_GB":1073741834}]},[],false,false]',34,1.79827787994555687899e+09,3);
INSERT INTO "journal" VALUES(63,'52e55781998d164c','7fad82669e1bd6b7','[{},["b126349f-f664-4af3-a0a6-9eb941c6acc2"],false,false]',3,1.79827787901938438417e+09,1);
INSERT INTO "journal" VALUES(66,'e28cb756bab92a33','c2424707e6338ff7','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[6,5,1798277879.6569777,{"VCPU":5,"MEMORY_MB":512}],"e385e341-e0ef-4816-8792-bfd48beebd65":[7,5,1798277879.6103706,{"DISK_GB":1073741834}]},[],false,false]',28,1.79827787965697765346e+09,2);
INSERT INTO "journal" VALUES(67,'437cae7ad7a1ffad','c389afcd5a3b35be','[{},["ef9e3593-3cc4-4482-997e-4607dbc98c00"],false,false]',20,1.79827787940818834304e+09,1);
INSERT INTO "journal" VALUES(71,'a756f244c6fa7165','a78699fa3ebe50bd','[{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[8,5,1798277880.066611,{"VCPU":5}],"9176b621-bd0c-4364-bf03-db980b5b7ca5":[6,5,1798277880.066611,{"VGPU":2,"CUSTOM_MAGIC":5}]},[],false,false]',35,1.79827788006661105153e+09,3);
INSERT INTO "journal" VALUES(73,'49dc181a94d9ef33','69b75ed79ed807a8','[{},["9176b621-bd0c-4364-bf03-db980b5b7ca5"],false,false]',25,1.79827787950727534293e+09,1);
INSERT INTO "journal" VALUES(74,'2ad12072cb806859','ea6e4412e5ae59c0','[{},["ef9e3593-3cc4-4482-997e-4607dbc98c00"],false,false]',22,1.79827787942905831337e+09,1);
INSERT INTO "journal" VALUES(76,'eccf04ed2caf449a','0ca6b9a4f7b48a27','[{},[],false,false]',38,1.79827788018134808543e+09,1);
INSERT INTO "journal" VALUES(80,'10c70a4772d9d015','109a3aa6f43caab6','[{},["16d0999f-96e1-4708-803e-2a48363a70c6"],false,false]',15,1798277879.33069,1);
INSERT INTO "journal" VALUES(84,'74a60770805eddf1','141246dae0c92fe3','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[5,4,1798277879.6103706,{"VCPU":3,"MEMORY_MB":1024}],"e385e341-e0ef-4816-8792-bfd48beebd65":[6,5,1798277879.6103706,{"DISK_GB":1073741844}]},[],false,false]',27,1.79827787961037063599e+09,5);
INSERT INTO "journal" VALUES(85,'35e5c907bb43281b','5556c1184de5a2fd','[{},["9176b621-bd0c-4364-bf03-db980b5b7ca5"],false,false]',12,1.79827787929254937176e+09,1);
INSERT INTO "journal" VALUES(89,'f9baf15ddba81052','59514a163babc714','[{},["e385e341-e0ef-4816-8792-bfd48beebd65"],false,false]',17,1.79827787936887788775e+09,1);
INSERT INTO "journal" VALUES(92,'dca6a0ac30b42642','fc90d07a2a016c1d','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[7,6,1798277879.813308,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]',31,1.79827787981330800056e+09,1);
INSERT INTO "journal" VALUES(99,'c389afcd5a3b35be','232bc10ab307ed88','[{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[4,2,1798277879.4699512,{"VCPU":2}],"9176b621-bd0c-4364-bf03-db980b5b7ca5":[4,3,1798277879.4699512,{"VGPU":1,"CUSTOM_MAGIC":5}],"e385e341-e0ef-4816-8792-bfd48beebd65":[5,4,1798277879.4699512,{"DISK_GB":1073741824}]},[],false,false]',24,1.79827787946995115275e+09,3);
INSERT INTO "journal" VALUES(103,'a78699fa3ebe50bd','47ca71cf7f5bf675','[{},[],false,false]',41,1.79827788026948356633e+09,1);
INSERT INTO "journal" VALUES(105,'69b75ed79ed807a8','69cc393ab496ed6a','[{"2fdcc644-8d1d-4972-8fc9-fac3a85c919f":[5,3,1798277879.7128813,{"VCPU":3}],"e385e341-e0ef-4816-8792-bfd48beebd65":[8,6,1798277879.7128813,{"DISK_GB":1073741844}],"b126349f-f664-4af3-a0a6-9eb941c6acc2":[7,4,1798277879.7128813,{"MEMORY_MB":512}]},[],false,false]',29,1.79827787971288132664e+09,4);
INSERT INTO "journal" VALUES(116,'141246dae0c92fe3','5437605693fd6b5f','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[9,8,1798277879.8896494,{"VCPU":8,"MEMORY_MB":1024}],"e385e341-e0ef-4816-8792-bfd48beebd65":[10,7,1798277879.8896494,{"DISK_GB":1073741844}]},[],false,false]',33,1.79827787988964939115e+09,3);
INSERT INTO "journal" VALUES(131,'232bc10ab307ed88','03e2dc2138529d2e','[{"16d0999f-96e1-4708-803e-2a48363a70c6":[11,9,1798277880.2116122,{"VCPU":8,"MEMORY_MB":512}]},[],false,false]',40,1.79827788021161222463e+09,1);
INSERT INTO "journal" VALUES(137,'69cc393ab496ed6a','694b5272bae93abc','[{},[],true,false]',36,1.79827788014271020889e+09,1);
CREATE TABLE lanes (
	id INTEGER NOT NULL,
	seq BIGINT NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES(0,1,'187ab9a0ad6ea2c0','c0b504d82e5205c7');
INSERT INTO "lanes" VALUES(1,0,'','5c3153e9b25b9788');
INSERT INTO "lanes" VALUES(2,2,'e28cb756bab92a33','c2424707e6338ff7');
INSERT INTO "lanes" VALUES(3,4,'232bc10ab307ed88','03e2dc2138529d2e');
INSERT INTO "lanes" VALUES(4,0,'','86d01a9058dad1bd');
INSERT INTO "lanes" VALUES(5,1,'33faeba72b6bbac3','e53b99c21d75e366');
INSERT INTO "lanes" VALUES(6,1,'b7e2cf6c82821f2e','661866c5e321bb74');
INSERT INTO "lanes" VALUES(7,3,'a78699fa3ebe50bd','47ca71cf7f5bf675');
INSERT INTO "lanes" VALUES(8,1,'8d008cfb24f642f9','68c5e24db0e63070');
INSERT INTO "lanes" VALUES(9,4,'69cc393ab496ed6a','694b5272bae93abc');
INSERT INTO "lanes" VALUES(10,2,'2ad12072cb806859','ea6e4412e5ae59c0');
INSERT INTO "lanes" VALUES(11,0,'','a72aa609f60205cd');
INSERT INTO "lanes" VALUES(12,2,'eccf04ed2caf449a','0ca6b9a4f7b48a27');
INSERT INTO "lanes" VALUES(13,1,'a8c05c6d5e3dbd46','2d7e4d4f1dbece7e');
INSERT INTO "lanes" VALUES(14,1,'4e587c3aef31d7d8','cebec254a51437d2');
INSERT INTO "lanes" VALUES(15,1,'f5a920e32bf9cec6','4fadb19baf76c9f5');
INSERT INTO "lanes" VALUES(16,2,'10c70a4772d9d015','109a3aa6f43caab6');
INSERT INTO "lanes" VALUES(17,1,'bb46d73af569dad2','31f22cfbaf08cd82');
INSERT INTO "lanes" VALUES(18,1,'d4e5545de558cdc7','b2715ab9287162a6');
INSERT INTO "lanes" VALUES(19,1,'b7c5f8b4272e81f1','93fc1e7374b105e4');
INSERT INTO "lanes" VALUES(20,3,'141246dae0c92fe3','5437605693fd6b5f');
INSERT INTO "lanes" VALUES(21,2,'35e5c907bb43281b','5556c1184de5a2fd');
INSERT INTO "lanes" VALUES(22,0,'','53ff1b3903e276ff');
INSERT INTO "lanes" VALUES(23,1,'39434af3a345ad3d','b7410fbe6a1602ba');
INSERT INTO "lanes" VALUES(24,1,'fc3fb170de40361d','d87e4217e5855347');
INSERT INTO "lanes" VALUES(25,2,'f9baf15ddba81052','59514a163babc714');
INSERT INTO "lanes" VALUES(26,0,'','bceee703b42d1254');
INSERT INTO "lanes" VALUES(27,0,'','74ebbbe29cb8c59d');
INSERT INTO "lanes" VALUES(28,2,'dca6a0ac30b42642','fc90d07a2a016c1d');
INSERT INTO "lanes" VALUES(29,1,'7265a16bc04592a6','7d3f8812e4215e56');
INSERT INTO "lanes" VALUES(30,0,'','d75538f92c5304c7');
INSERT INTO "lanes" VALUES(31,1,'52e55781998d164c','7fad82669e1bd6b7');
CREATE TABLE provider_aggregates (
	provider_id INTEGER NOT NULL,
	aggregate_uuid VARCHAR(36) NOT NULL,
	CONSTRAINT pk_provider_aggregates PRIMARY KEY (provider_id, aggregate_uuid),
	CONSTRAINT fk_provider_aggregates_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id)
);
INSERT INTO "provider_aggregates" VALUES(1,'fc3ae951-ab0e-4b8d-bc49-4da36f945d8e');
INSERT INTO "provider_aggregates" VALUES(4,'fc3ae951-ab0e-4b8d-bc49-4da36f945d8e');
INSERT INTO "provider_aggregates" VALUES(5,'fc3ae951-ab0e-4b8d-bc49-4da36f945d8e');
CREATE TABLE provider_traits (
	provider_id INTEGER NOT NULL,
	trait_id INTEGER NOT NULL,
	CONSTRAINT pk_provider_traits PRIMARY KEY (provider_id, trait_id),
	CONSTRAINT fk_provider_traits_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id),
	CONSTRAINT fk_provider_traits_trait_id FOREIGN KEY(trait_id) REFERENCES traits (id)
);
INSERT INTO "provider_traits" VALUES(1,180);
INSERT INTO "provider_traits" VALUES(3,378);
INSERT INTO "provider_traits" VALUES(5,373);
CREATE TABLE providers (
	id INTEGER NOT NULL,
	uuid VARCHAR(36) NOT NULL,
	name VARCHAR(200) NOT NULL,
	parent_uuid VARCHAR(36),
	root_uuid VARCHAR(36) NOT NULL,
	generation BIGINT NOT NULL,
	version BIGINT NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_providers PRIMARY KEY (id),
	CONSTRAINT fk_providers_parent_uuid FOREIGN KEY(parent_uuid) REFERENCES providers (uuid),
	CONSTRAINT uq_providers_name UNIQUE (name),
	CONSTRAINT uq_providers_uuid UNIQUE (uuid)
);
INSERT INTO "providers" VALUES(1,'b126349f-f664-4af3-a0a6-9eb941c6acc2','cn1',NULL,'b126349f-f664-4af3-a0a6-9eb941c6acc2',4,8,1.79827787898365187638e+09,1.79827787971288132664e+09);
INSERT INTO "providers" VALUES(2,'2fdcc644-8d1d-4972-8fc9-fac3a85c919f','cn1_numa0','b126349f-f664-4af3-a0a6-9eb941c6acc2','b126349f-f664-4af3-a0a6-9eb941c6acc2',6,9,1.79827787911432695391e+09,1.79827788030485558514e+09);
INSERT INTO "providers" VALUES(3,'9176b621-bd0c-4364-bf03-db980b5b7ca5','cn1_gpu0','2fdcc644-8d1d-4972-8fc9-fac3a85c919f','b126349f-f664-4af3-a0a6-9eb941c6acc2',5,6,1.79827787915653848648e+09,1.79827788006661105153e+09);
INSERT INTO "providers" VALUES(4,'16d0999f-96e1-4708-803e-2a48363a70c6','Zürich-计算-🖥 ''a\b"',NULL,'16d0999f-96e1-4708-803e-2a48363a70c6',10,12,1.79827787929658269882e+09,1.79827788030485558514e+09);
INSERT INTO "providers" VALUES(5,'e385e341-e0ef-4816-8792-bfd48beebd65','pool',NULL,'e385e341-e0ef-4816-8792-bfd48beebd65',7,11,1.79827787934797430043e+09,1.79827787988964939115e+09);
CREATE TABLE quota_limits (
	project_id VARCHAR(255) NOT NULL,
	class_id INTEGER NOT NULL,
	amount BIGINT NOT NULL,
	CONSTRAINT pk_quota_limits PRIMARY KEY (project_id, class_id),
	CONSTRAINT fk_quota_limits_project_id FOREIGN KEY(project_id) REFERENCES quotas (project_id),
	CONSTRAINT fk_quota_limits_class_id FOREIGN KEY(class_id) REFERENCES resource_classes (id) ON DELETE CASCADE
);
INSERT INTO "quota_limits" VALUES('project',1,100);
INSERT INTO "quota_limits" VALUES('project',22,0);
CREATE TABLE quotas (
	project_id VARCHAR(255) NOT NULL,
	version BIGINT NOT NULL,
	CONSTRAINT pk_quotas PRIMARY KEY (project_id)
);
INSERT INTO "quotas" VALUES('project',1);
CREATE TABLE refusals (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40) NOT NULL,
	global_request_id VARCHAR(40),
	detail TEXT NOT NULL, project_id VARCHAR(255),
	CONSTRAINT pk_refusals PRIMARY KEY (id)
);
INSERT INTO "refusals" VALUES(1,1.79827788011162209517e+09,'req-6d9a8d4b-a120-4ec5-b8ee-8b9376592b54','req-dabfd1b9-b5fc-4aa1-9cb7-fd32342a3efe','{"query":"resources=VGPU:4","summary":"0 of 2 hosts fit: 1 has no VGPU, 1 has too little free VGPU","reasons":[{"code":"no_inventory","group":"","subject":"VGPU","hosts":1,"message":"has no VGPU"},{"code":"insufficient_capacity","group":"","subject":"VGPU","hosts":1,"message":"has too little free VGPU"}]}',NULL);
CREATE TABLE resource_classes (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_resource_classes PRIMARY KEY (id),
	CONSTRAINT uq_resource_classes_name UNIQUE (name)
);
INSERT INTO "resource_classes" VALUES(1,'VCPU',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(2,'MEMORY_MB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(3,'DISK_GB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(4,'PCI_DEVICE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(5,'SRIOV_NET_VF',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(6,'NUMA_SOCKET',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(7,'NUMA_CORE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(8,'NUMA_THREAD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(9,'NUMA_MEMORY_MB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(10,'IPV4_ADDRESS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(11,'VGPU',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(12,'VGPU_DISPLAY_HEAD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(13,'NET_BW_EGR_KILOBIT_PER_SEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(14,'NET_BW_IGR_KILOBIT_PER_SEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(15,'PCPU',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(16,'MEM_ENCRYPTION_CONTEXT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(17,'FPGA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(18,'PGPU',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(19,'NET_PACKET_RATE_KILOPACKET_PER_SEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(20,'NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(21,'NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "resource_classes" VALUES(22,'CUSTOM_MAGIC',1.79827787919645595555e+09,1.79827787919645595555e+09);
CREATE TABLE searches (
	id INTEGER NOT NULL,
	global_request_id VARCHAR(40) NOT NULL,
	created_at DOUBLE NOT NULL,
	"query" TEXT NOT NULL,
	CONSTRAINT pk_searches PRIMARY KEY (id)
);
INSERT INTO "searches" VALUES(1,'req-dabfd1b9-b5fc-4aa1-9cb7-fd32342a3efe',1.79827788020642209045e+09,'resources=VCPU:1&required=!CUSTOM_FAST');
CREATE TABLE traits (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_traits PRIMARY KEY (id),
	CONSTRAINT uq_traits_name UNIQUE (name)
);
INSERT INTO "traits" VALUES(1,'COMPUTE_ACCELERATORS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(2,'COMPUTE_ADDRESS_SPACE_EMULATED',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(3,'COMPUTE_ADDRESS_SPACE_PASSTHROUGH',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(4,'COMPUTE_ARCH_AARCH64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(5,'COMPUTE_ARCH_MIPSEL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(6,'COMPUTE_ARCH_PPC64LE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(7,'COMPUTE_ARCH_RISCV64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(8,'COMPUTE_ARCH_S390X',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(9,'COMPUTE_ARCH_X86_64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(10,'COMPUTE_CONFIG_DRIVE_REGENERATION',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(11,'COMPUTE_DEVICE_TAGGING',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(12,'COMPUTE_EPHEMERAL_ENCRYPTION',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(13,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(14,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKSV2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(15,'COMPUTE_EPHEMERAL_ENCRYPTION_PLAIN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(16,'COMPUTE_FIRMWARE_BIOS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(17,'COMPUTE_FIRMWARE_UEFI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(18,'COMPUTE_GRAPHICS_MODEL_BOCHS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(19,'COMPUTE_GRAPHICS_MODEL_CIRRUS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(20,'COMPUTE_GRAPHICS_MODEL_GOP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(21,'COMPUTE_GRAPHICS_MODEL_NONE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(22,'COMPUTE_GRAPHICS_MODEL_QXL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(23,'COMPUTE_GRAPHICS_MODEL_VGA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(24,'COMPUTE_GRAPHICS_MODEL_VIRTIO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(25,'COMPUTE_GRAPHICS_MODEL_VMVGA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(26,'COMPUTE_GRAPHICS_MODEL_XEN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(27,'COMPUTE_IMAGE_TYPE_AKI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(28,'COMPUTE_IMAGE_TYPE_AMI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(29,'COMPUTE_IMAGE_TYPE_ARI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(30,'COMPUTE_IMAGE_TYPE_ISO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(31,'COMPUTE_IMAGE_TYPE_PLOOP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(32,'COMPUTE_IMAGE_TYPE_QCOW2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(33,'COMPUTE_IMAGE_TYPE_RAW',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(34,'COMPUTE_IMAGE_TYPE_VDI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(35,'COMPUTE_IMAGE_TYPE_VHD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(36,'COMPUTE_IMAGE_TYPE_VHDX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(37,'COMPUTE_IMAGE_TYPE_VMDK',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(38,'COMPUTE_MANAGED_PCI_DEVICE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(39,'COMPUTE_MEM_BACKING_FILE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(40,'COMPUTE_MIGRATE_AUTO_CONVERGE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(41,'COMPUTE_MIGRATE_POST_COPY',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(42,'COMPUTE_NET_ATTACH_INTERFACE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(43,'COMPUTE_NET_ATTACH_INTERFACE_WITH_TAG',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(44,'COMPUTE_NET_VIF_MODEL_E1000',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(45,'COMPUTE_NET_VIF_MODEL_E1000E',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(46,'COMPUTE_NET_VIF_MODEL_IGB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(47,'COMPUTE_NET_VIF_MODEL_LAN9118',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(48,'COMPUTE_NET_VIF_MODEL_NE2K_PCI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(49,'COMPUTE_NET_VIF_MODEL_NETFRONT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(50,'COMPUTE_NET_VIF_MODEL_PCNET',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(51,'COMPUTE_NET_VIF_MODEL_RTL8139',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(52,'COMPUTE_NET_VIF_MODEL_SPAPR_VLAN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(53,'COMPUTE_NET_VIF_MODEL_SRIOV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(54,'COMPUTE_NET_VIF_MODEL_VIRTIO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(55,'COMPUTE_NET_VIF_MODEL_VMXNET',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(56,'COMPUTE_NET_VIF_MODEL_VMXNET3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(57,'COMPUTE_NET_VIRTIO_PACKED',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(58,'COMPUTE_NODE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(59,'COMPUTE_REMOTE_MANAGED_PORTS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(60,'COMPUTE_RESCUE_BFV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(61,'COMPUTE_SAME_HOST_COLD_MIGRATE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(62,'COMPUTE_SECURITY_STATELESS_FIRMWARE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(63,'COMPUTE_SECURITY_TPM_1_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(64,'COMPUTE_SECURITY_TPM_2_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(65,'COMPUTE_SECURITY_TPM_CRB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(66,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_DEPLOYMENT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(67,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_HOST',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(68,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(69,'COMPUTE_SECURITY_TPM_TIS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(70,'COMPUTE_SECURITY_UEFI_SECURE_BOOT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(71,'COMPUTE_SHARE_LOCAL_FS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(72,'COMPUTE_SOCKET_PCI_NUMA_AFFINITY',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(73,'COMPUTE_SOUND_MODEL_AC97',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(74,'COMPUTE_SOUND_MODEL_ES1370',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(75,'COMPUTE_SOUND_MODEL_ICH6',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(76,'COMPUTE_SOUND_MODEL_ICH9',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(77,'COMPUTE_SOUND_MODEL_PCSPK',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(78,'COMPUTE_SOUND_MODEL_SB16',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(79,'COMPUTE_SOUND_MODEL_USB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(80,'COMPUTE_SOUND_MODEL_VIRTIO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(81,'COMPUTE_STATUS_DISABLED',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(82,'COMPUTE_STORAGE_BUS_FDC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(83,'COMPUTE_STORAGE_BUS_IDE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(84,'COMPUTE_STORAGE_BUS_LXC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(85,'COMPUTE_STORAGE_BUS_SATA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(86,'COMPUTE_STORAGE_BUS_SCSI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(87,'COMPUTE_STORAGE_BUS_UML',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(88,'COMPUTE_STORAGE_BUS_USB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(89,'COMPUTE_STORAGE_BUS_VIRTIO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(90,'COMPUTE_STORAGE_BUS_XEN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(91,'COMPUTE_STORAGE_VIRTIO_FS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(92,'COMPUTE_TRUSTED_CERTS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(93,'COMPUTE_USB_MODEL_NEC_XHCI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(94,'COMPUTE_USB_MODEL_QEMU_XHCI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(95,'COMPUTE_VIOMMU_MODEL_AUTO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(96,'COMPUTE_VIOMMU_MODEL_INTEL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(97,'COMPUTE_VIOMMU_MODEL_SMMUV3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(98,'COMPUTE_VIOMMU_MODEL_VIRTIO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(99,'COMPUTE_VOLUME_ATTACH',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(100,'COMPUTE_VOLUME_ATTACH_WITH_TAG',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(101,'COMPUTE_VOLUME_EXTEND',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(102,'COMPUTE_VOLUME_MULTI_ATTACH',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(103,'HW_ARCH_AARCH64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(104,'HW_ARCH_ALPHA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(105,'HW_ARCH_ARMV6',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(106,'HW_ARCH_ARMV7',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(107,'HW_ARCH_ARMV7B',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(108,'HW_ARCH_CRIS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(109,'HW_ARCH_I686',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(110,'HW_ARCH_IA64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(111,'HW_ARCH_LM32',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(112,'HW_ARCH_M68K',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(113,'HW_ARCH_MICROBLAZE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(114,'HW_ARCH_MICROBLAZEEL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(115,'HW_ARCH_MIPS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(116,'HW_ARCH_MIPS64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(117,'HW_ARCH_MIPS64EL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(118,'HW_ARCH_MIPSEL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(119,'HW_ARCH_OPENRISC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(120,'HW_ARCH_PARISC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(121,'HW_ARCH_PARISC64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(122,'HW_ARCH_PPC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(123,'HW_ARCH_PPC64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(124,'HW_ARCH_PPC64LE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(125,'HW_ARCH_PPCEMB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(126,'HW_ARCH_PPCLE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(127,'HW_ARCH_S390',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(128,'HW_ARCH_S390X',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(129,'HW_ARCH_SH4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(130,'HW_ARCH_SH4EB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(131,'HW_ARCH_SPARC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(132,'HW_ARCH_SPARC64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(133,'HW_ARCH_UNICORE32',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(134,'HW_ARCH_X86_64',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(135,'HW_ARCH_XTENSA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(136,'HW_ARCH_XTENSAEB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(137,'HW_CPU_AARCH64_AES',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(138,'HW_CPU_AARCH64_ASIMD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(139,'HW_CPU_AARCH64_ASIMDDP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(140,'HW_CPU_AARCH64_ASIMDHP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(141,'HW_CPU_AARCH64_ASIMDRDM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(142,'HW_CPU_AARCH64_ATOMICS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(143,'HW_CPU_AARCH64_CPUID',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(144,'HW_CPU_AARCH64_CRC32',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(145,'HW_CPU_AARCH64_DCPOP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(146,'HW_CPU_AARCH64_EVTSTRM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(147,'HW_CPU_AARCH64_FCMA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(148,'HW_CPU_AARCH64_FP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(149,'HW_CPU_AARCH64_FPHP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(150,'HW_CPU_AARCH64_JSCVT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(151,'HW_CPU_AARCH64_LRCPC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(152,'HW_CPU_AARCH64_PMULL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(153,'HW_CPU_AARCH64_SHA1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(154,'HW_CPU_AARCH64_SHA2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(155,'HW_CPU_AARCH64_SHA3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(156,'HW_CPU_AARCH64_SHA512',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(157,'HW_CPU_AARCH64_SM3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(158,'HW_CPU_AARCH64_SM4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(159,'HW_CPU_AARCH64_SVE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(160,'HW_CPU_AMD_SEV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(161,'HW_CPU_HYPERTHREADING',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(162,'HW_CPU_PPC64LE_POWER8',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(163,'HW_CPU_PPC64LE_POWER9',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(164,'HW_CPU_X86_3DNOW',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(165,'HW_CPU_X86_ABM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(166,'HW_CPU_X86_AESNI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(167,'HW_CPU_X86_AMD_IBPB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(168,'HW_CPU_X86_AMD_NO_SSB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(169,'HW_CPU_X86_AMD_SEV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(170,'HW_CPU_X86_AMD_SEV_ES',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(171,'HW_CPU_X86_AMD_SEV_SNP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(172,'HW_CPU_X86_AMD_SSBD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(173,'HW_CPU_X86_AMD_SVM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(174,'HW_CPU_X86_AMD_VIRT_SSBD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(175,'HW_CPU_X86_AMXBF16',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(176,'HW_CPU_X86_AMXINT8',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(177,'HW_CPU_X86_AMXTILE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(178,'HW_CPU_X86_ASF',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(179,'HW_CPU_X86_AVX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(180,'HW_CPU_X86_AVX2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(181,'HW_CPU_X86_AVX512BITALG',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(182,'HW_CPU_X86_AVX512BW',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(183,'HW_CPU_X86_AVX512CD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(184,'HW_CPU_X86_AVX512DQ',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(185,'HW_CPU_X86_AVX512ER',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(186,'HW_CPU_X86_AVX512F',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(187,'HW_CPU_X86_AVX512GFNI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(188,'HW_CPU_X86_AVX512IFMA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(189,'HW_CPU_X86_AVX512PF',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(190,'HW_CPU_X86_AVX512VAES',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(191,'HW_CPU_X86_AVX512VBMI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(192,'HW_CPU_X86_AVX512VBMI2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(193,'HW_CPU_X86_AVX512VL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(194,'HW_CPU_X86_AVX512VNNI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(195,'HW_CPU_X86_AVX512VPCLMULQDQ',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(196,'HW_CPU_X86_AVX512VPOPCNTDQ',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(197,'HW_CPU_X86_BMI',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(198,'HW_CPU_X86_BMI2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(199,'HW_CPU_X86_CLMUL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(200,'HW_CPU_X86_F16C',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(201,'HW_CPU_X86_FMA3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(202,'HW_CPU_X86_FMA4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(203,'HW_CPU_X86_INTEL_MD_CLEAR',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(204,'HW_CPU_X86_INTEL_PCID',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(205,'HW_CPU_X86_INTEL_SPEC_CTRL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(206,'HW_CPU_X86_INTEL_SSBD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(207,'HW_CPU_X86_INTEL_TDX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(208,'HW_CPU_X86_INTEL_VMX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(209,'HW_CPU_X86_MMX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(210,'HW_CPU_X86_MPX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(211,'HW_CPU_X86_PDPE1GB',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(212,'HW_CPU_X86_SGX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(213,'HW_CPU_X86_SHA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(214,'HW_CPU_X86_SSE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(215,'HW_CPU_X86_SSE2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(216,'HW_CPU_X86_SSE3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(217,'HW_CPU_X86_SSE41',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(218,'HW_CPU_X86_SSE42',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(219,'HW_CPU_X86_SSE4A',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(220,'HW_CPU_X86_SSSE3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(221,'HW_CPU_X86_STIBP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(222,'HW_CPU_X86_SVM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(223,'HW_CPU_X86_TBM',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(224,'HW_CPU_X86_TSX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(225,'HW_CPU_X86_VMX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(226,'HW_CPU_X86_XOP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(227,'HW_GPU_API_DIRECT2D',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(228,'HW_GPU_API_DIRECT3D_V10_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(229,'HW_GPU_API_DIRECT3D_V10_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(230,'HW_GPU_API_DIRECT3D_V11_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(231,'HW_GPU_API_DIRECT3D_V11_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(232,'HW_GPU_API_DIRECT3D_V11_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(233,'HW_GPU_API_DIRECT3D_V11_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(234,'HW_GPU_API_DIRECT3D_V12_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(235,'HW_GPU_API_DIRECT3D_V6_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(236,'HW_GPU_API_DIRECT3D_V7_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(237,'HW_GPU_API_DIRECT3D_V8_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(238,'HW_GPU_API_DIRECT3D_V8_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(239,'HW_GPU_API_DIRECT3D_V9_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(240,'HW_GPU_API_DIRECT3D_V9_0B',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(241,'HW_GPU_API_DIRECT3D_V9_0C',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(242,'HW_GPU_API_DIRECT3D_V9_0L',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(243,'HW_GPU_API_DIRECTX_V10',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(244,'HW_GPU_API_DIRECTX_V11',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(245,'HW_GPU_API_DIRECTX_V12',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(246,'HW_GPU_API_DXVA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(247,'HW_GPU_API_OPENCL_V1_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(248,'HW_GPU_API_OPENCL_V1_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(249,'HW_GPU_API_OPENCL_V1_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(250,'HW_GPU_API_OPENCL_V2_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(251,'HW_GPU_API_OPENCL_V2_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(252,'HW_GPU_API_OPENCL_V2_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(253,'HW_GPU_API_OPENGL_V1_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(254,'HW_GPU_API_OPENGL_V1_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(255,'HW_GPU_API_OPENGL_V1_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(256,'HW_GPU_API_OPENGL_V1_4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(257,'HW_GPU_API_OPENGL_V1_5',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(258,'HW_GPU_API_OPENGL_V2_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(259,'HW_GPU_API_OPENGL_V2_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(260,'HW_GPU_API_OPENGL_V3_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(261,'HW_GPU_API_OPENGL_V3_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(262,'HW_GPU_API_OPENGL_V3_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(263,'HW_GPU_API_OPENGL_V3_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(264,'HW_GPU_API_OPENGL_V4_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(265,'HW_GPU_API_OPENGL_V4_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(266,'HW_GPU_API_OPENGL_V4_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(267,'HW_GPU_API_OPENGL_V4_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(268,'HW_GPU_API_OPENGL_V4_4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(269,'HW_GPU_API_OPENGL_V4_5',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(270,'HW_GPU_API_VULKAN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(271,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(272,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(273,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(274,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(275,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(276,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(277,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(278,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(279,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_5',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(280,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_7',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(281,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(282,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(283,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_3',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(284,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(285,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(286,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(287,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(288,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(289,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(290,'HW_GPU_CUDA_SDK_V10_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(291,'HW_GPU_CUDA_SDK_V6_5',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(292,'HW_GPU_CUDA_SDK_V7_5',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(293,'HW_GPU_CUDA_SDK_V8_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(294,'HW_GPU_CUDA_SDK_V9_0',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(295,'HW_GPU_CUDA_SDK_V9_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(296,'HW_GPU_CUDA_SDK_V9_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(297,'HW_GPU_MAX_DISPLAY_HEADS_1',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(298,'HW_GPU_MAX_DISPLAY_HEADS_2',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(299,'HW_GPU_MAX_DISPLAY_HEADS_4',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(300,'HW_GPU_MAX_DISPLAY_HEADS_6',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(301,'HW_GPU_MAX_DISPLAY_HEADS_8',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(302,'HW_GPU_RESOLUTION_W1024H600',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(303,'HW_GPU_RESOLUTION_W1024H768',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(304,'HW_GPU_RESOLUTION_W1152H864',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(305,'HW_GPU_RESOLUTION_W1280H1024',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(306,'HW_GPU_RESOLUTION_W1280H720',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(307,'HW_GPU_RESOLUTION_W1280H768',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(308,'HW_GPU_RESOLUTION_W1280H800',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(309,'HW_GPU_RESOLUTION_W1360H768',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(310,'HW_GPU_RESOLUTION_W1366H768',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(311,'HW_GPU_RESOLUTION_W1440H900',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(312,'HW_GPU_RESOLUTION_W1600H1200',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(313,'HW_GPU_RESOLUTION_W1600H900',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(314,'HW_GPU_RESOLUTION_W1680H1050',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(315,'HW_GPU_RESOLUTION_W1920H1080',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(316,'HW_GPU_RESOLUTION_W1920H1200',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(317,'HW_GPU_RESOLUTION_W2560H1440',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(318,'HW_GPU_RESOLUTION_W2560H1600',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(319,'HW_GPU_RESOLUTION_W320H240',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(320,'HW_GPU_RESOLUTION_W3840H2160',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(321,'HW_GPU_RESOLUTION_W640H480',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(322,'HW_GPU_RESOLUTION_W7680H4320',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(323,'HW_GPU_RESOLUTION_W800H600',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(324,'HW_NIC_ACCEL_DEFLATE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(325,'HW_NIC_ACCEL_DIFFIEH',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(326,'HW_NIC_ACCEL_ECC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(327,'HW_NIC_ACCEL_IPSEC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(328,'HW_NIC_ACCEL_LZS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(329,'HW_NIC_ACCEL_RSA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(330,'HW_NIC_ACCEL_SSL',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(331,'HW_NIC_ACCEL_TLS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(332,'HW_NIC_DCB_ETS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(333,'HW_NIC_DCB_PFC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(334,'HW_NIC_DCB_QCN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(335,'HW_NIC_MULTIQUEUE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(336,'HW_NIC_OFFLOAD_FDF',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(337,'HW_NIC_OFFLOAD_GENEVE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(338,'HW_NIC_OFFLOAD_GRE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(339,'HW_NIC_OFFLOAD_GRO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(340,'HW_NIC_OFFLOAD_GSO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(341,'HW_NIC_OFFLOAD_L2CRC',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(342,'HW_NIC_OFFLOAD_LRO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(343,'HW_NIC_OFFLOAD_LSO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(344,'HW_NIC_OFFLOAD_QINQ',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(345,'HW_NIC_OFFLOAD_RDMA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(346,'HW_NIC_OFFLOAD_RX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(347,'HW_NIC_OFFLOAD_RXHASH',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(348,'HW_NIC_OFFLOAD_RXVLAN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(349,'HW_NIC_OFFLOAD_SCS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(350,'HW_NIC_OFFLOAD_SG',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(351,'HW_NIC_OFFLOAD_SWITCHDEV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(352,'HW_NIC_OFFLOAD_TCS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(353,'HW_NIC_OFFLOAD_TSO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(354,'HW_NIC_OFFLOAD_TX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(355,'HW_NIC_OFFLOAD_TXUDP',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(356,'HW_NIC_OFFLOAD_TXVLAN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(357,'HW_NIC_OFFLOAD_UCS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(358,'HW_NIC_OFFLOAD_UFO',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(359,'HW_NIC_OFFLOAD_VXLAN',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(360,'HW_NIC_PROGRAMMABLE_PIPELINE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(361,'HW_NIC_SRIOV',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(362,'HW_NIC_SRIOV_MULTIQUEUE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(363,'HW_NIC_SRIOV_QOS_RX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(364,'HW_NIC_SRIOV_QOS_TX',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(365,'HW_NIC_SRIOV_TRUSTED',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(366,'HW_NIC_VMDQ',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(367,'HW_NUMA_ROOT',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(368,'HW_NVME_BES',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(369,'HW_NVME_CES',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(370,'HW_NVME_WZS',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(371,'HW_PCI_LIVE_MIGRATABLE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(372,'HW_PCI_ONE_TIME_USE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(373,'MISC_SHARES_VIA_AGGREGATE',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(374,'OWNER_CYBORG',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(375,'OWNER_NOVA',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(376,'STORAGE_DISK_HDD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(377,'STORAGE_DISK_SSD',1.79827787885048174859e+09,1.79827787885048174859e+09);
INSERT INTO "traits" VALUES(378,'CUSTOM_FAST',1.79827787926861691475e+09,1.79827787926861691475e+09);
INSERT INTO "traits" VALUES(379,'CUSTOM_UNUSED',1.79827787944876503947e+09,1.79827787944876503947e+09);
CREATE INDEX ix_claims_created_at ON claims (created_at);
CREATE INDEX ix_claims_ended_at ON claims (ended_at);
CREATE INDEX ix_claims_expires_at ON claims (expires_at);
CREATE INDEX ix_history_action ON history (action, id);
CREATE INDEX ix_history_consumer_uuid ON history (consumer_uuid, id);
CREATE INDEX ix_history_created_at ON history (created_at);
CREATE INDEX ix_history_global_request_id ON history (global_request_id);
CREATE INDEX ix_history_provider_uuid ON history (provider_uuid, id);
CREATE INDEX ix_history_request_id ON history (request_id);
CREATE INDEX ix_history_user_id ON history (user_id, id);
CREATE INDEX ix_providers_parent_uuid ON providers (parent_uuid);
CREATE INDEX ix_providers_root_uuid ON providers (root_uuid);
CREATE INDEX ix_refusals_global_request_id ON refusals (global_request_id);
CREATE INDEX ix_refusals_request_id ON refusals (request_id);
CREATE INDEX ix_consumers_claim_uuid ON consumers (claim_uuid);
CREATE INDEX ix_consumers_created_at ON consumers (created_at, uuid);
CREATE INDEX ix_consumers_project_id ON consumers (project_id, user_id);
CREATE INDEX ix_inventories_class_id ON inventories (class_id);
CREATE INDEX ix_provider_traits_trait_id ON provider_traits (trait_id);
CREATE INDEX ix_allocations_provider_id ON allocations (provider_id, class_id, amount);
CREATE INDEX ix_consumer_rules_kept_by ON consumer_rules (kept_by);
CREATE INDEX ix_consumer_rules_group_name ON consumer_rules (group_name);
CREATE INDEX ix_searches_global_request_id ON searches (global_request_id);
CREATE INDEX ix_quota_limits_class_id ON quota_limits (class_id);
CREATE INDEX ix_claim_labels_name ON claim_labels (name, value);
CREATE INDEX ix_refusals_project_id ON refusals (project_id);
CREATE INDEX ix_consumers_project_and_type ON consumers (project_id, consumer_type);
COMMIT;

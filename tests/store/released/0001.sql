BEGIN TRANSACTION;
CREATE TABLE alembic_version (
	version_num VARCHAR(32) NOT NULL,
	CONSTRAINT alembic_version_pkc PRIMARY KEY (version_num)
);
INSERT INTO "alembic_version" VALUES('0001');
CREATE TABLE allocations (
	consumer_uuid VARCHAR(36) NOT NULL,
	provider_id INTEGER NOT NULL,
	class_id INTEGER NOT NULL,
	amount BIGINT NOT NULL,
	CONSTRAINT pk_allocations PRIMARY KEY (consumer_uuid, provider_id, class_id),
	CONSTRAINT fk_allocations_consumer_uuid FOREIGN KEY(consumer_uuid) REFERENCES consumers (uuid),
	CONSTRAINT fk_allocations_provider_id FOREIGN KEY(provider_id, class_id) REFERENCES inventories (provider_id, class_id)
);
INSERT INTO "allocations" VALUES('80fb8279-d04b-4b48-ae13-48bc79bfff37',2,1,2);
INSERT INTO "allocations" VALUES('80fb8279-d04b-4b48-ae13-48bc79bfff37',3,11,1);
INSERT INTO "allocations" VALUES('80fb8279-d04b-4b48-ae13-48bc79bfff37',3,22,5);
INSERT INTO "allocations" VALUES('80fb8279-d04b-4b48-ae13-48bc79bfff37',5,3,1073741824);
INSERT INTO "allocations" VALUES('7e1ede43-eeba-48b0-97e5-7fb88bd42717',4,1,1);
INSERT INTO "allocations" VALUES('eb479eb2-2fb8-4c22-a489-6a08d708ffd6',4,1,1);
INSERT INTO "allocations" VALUES('eb479eb2-2fb8-4c22-a489-6a08d708ffd6',4,2,512);
INSERT INTO "allocations" VALUES('eb479eb2-2fb8-4c22-a489-6a08d708ffd6',5,3,10);
INSERT INTO "allocations" VALUES('6da291f6-7203-466f-909b-4621ffeeb244',4,1,3);
INSERT INTO "allocations" VALUES('a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6',2,1,2);
INSERT INTO "allocations" VALUES('3e970036-0154-4008-8619-63db82077190',4,1,2);
INSERT INTO "allocations" VALUES('ddddf427-c409-4d42-9094-418a91ec5dbc',2,1,1);
INSERT INTO "allocations" VALUES('ddddf427-c409-4d42-9094-418a91ec5dbc',3,11,1);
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
	ended_at DOUBLE,
	CONSTRAINT pk_claims PRIMARY KEY (uuid)
);
INSERT INTO "claims" VALUES('0180be39-54a5-4cc1-b8ee-405e9d52114c',0,'confirmed','project','user','9251177777c1b39f3eb3ced20eec25ddbc19191264cf36d43ba6cca66b3b983d',2,'[["6da291f6-7203-466f-909b-4621ffeeb244","a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","Zürich-计算-🖥 ''a\\b\"",{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":{"VCPU":1,"MEMORY_MB":512},"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":{"DISK_GB":10}},{"":["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"]},null,null],["eb479eb2-2fb8-4c22-a489-6a08d708ffd6","a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","Zürich-计算-🖥 ''a\\b\"",{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":{"VCPU":1,"MEMORY_MB":512},"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":{"DISK_GB":10}},{"":["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"]},null,null]]',NULL,1.79819532872086119655e+09,NULL);
INSERT INTO "claims" VALUES('8875cf5a-50ec-440e-b119-5b1dac50a945',1,'released','project','user','6a76e71eb1c502a16b8e9b7387bf081c96c7e52629074e415b013df9f5019d93',1,'[["a14e5553-607c-4cff-9b9d-087430153aba","6786ce59-4922-4f7b-bd70-0dfac9924abf","cn1",{"ae365c8d-1440-49d2-ab34-b1c172758193":{"VCPU":1},"6786ce59-4922-4f7b-bd70-0dfac9924abf":{"MEMORY_MB":512},"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":{"DISK_GB":10}},{"":["ae365c8d-1440-49d2-ab34-b1c172758193","6786ce59-4922-4f7b-bd70-0dfac9924abf","e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"]},null,null]]',NULL,1.79819532893611979482e+09,1.7981953289970870018e+09);
INSERT INTO "claims" VALUES('141fb0a7-3fe2-4d56-a944-502cb161a258',0,'moving','project','user','08092eda73769531189938d2331b678d8321e4b8f27cfc37b18b1e3246cad488',1,'[["a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6","6786ce59-4922-4f7b-bd70-0dfac9924abf","cn1",{"ae365c8d-1440-49d2-ab34-b1c172758193":{"VCPU":2}},{"1":["ae365c8d-1440-49d2-ab34-b1c172758193"]},"3e970036-0154-4008-8619-63db82077190",{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":{"VCPU":2}}]]',NULL,1.79819532918252754207e+09,NULL);
INSERT INTO "claims" VALUES('bd8d3eaa-3f8c-4931-9425-cf9f0f79b638',1,'expired','project','user','5a8fe798fe0670d4d301c7503bdcc3487f03e39e3dc8df3a1c1e107c9fc3b09c',1,'[["f750dc81-ea31-4a6b-abff-90b995cb20cc","a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","Zürich-计算-🖥 ''a\\b\"",{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":{"VCPU":1,"MEMORY_MB":512},"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":{"DISK_GB":10}},{"":["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b","e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"]},null,null]]',NULL,1.79819532926895356175e+09,1.79819532935851073267e+09);
INSERT INTO "claims" VALUES('9a843944-cd5f-4ac7-898f-bfd9412ac02e',0,'held','project','user','40d15bc17dfb438e1b2fd36b7f2f1b2d0c629972cb783c4f6ffd1facfea3ddab',1,'[["ddddf427-c409-4d42-9094-418a91ec5dbc","6786ce59-4922-4f7b-bd70-0dfac9924abf","cn1",{"ae365c8d-1440-49d2-ab34-b1c172758193":{"VCPU":1},"5dfac380-75fc-4531-a276-3a47768de168":{"VGPU":1}},{"":["ae365c8d-1440-49d2-ab34-b1c172758193"],"_GPU":["5dfac380-75fc-4531-a276-3a47768de168"]},null,null]]',4.95179538946097946155e+09,1.79819532946014928823e+09,NULL);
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
INSERT INTO "consumers" VALUES('80fb8279-d04b-4b48-ae13-48bc79bfff37','研究','Zoë','INSTANCE',1,0,NULL,1.79819532857446360589e+09,1.79819532857446360589e+09);
INSERT INTO "consumers" VALUES('7e1ede43-eeba-48b0-97e5-7fb88bd42717','p','u',NULL,1,0,NULL,1.79819532862246012688e+09,1.79819532862246012688e+09);
INSERT INTO "consumers" VALUES('6da291f6-7203-466f-909b-4621ffeeb244','project','user','INSTANCE',2,1,NULL,1.79819532872086119655e+09,1.79819532883000087735e+09);
INSERT INTO "consumers" VALUES('eb479eb2-2fb8-4c22-a489-6a08d708ffd6','project','user','INSTANCE',1,0,'0180be39-54a5-4cc1-b8ee-405e9d52114c',1.79819532872086119655e+09,1.79819532872086119655e+09);
INSERT INTO "consumers" VALUES('a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6','project','user','INSTANCE',2,1,'141fb0a7-3fe2-4d56-a944-502cb161a258',1.79819532911578083044e+09,1.79819532918252754207e+09);
INSERT INTO "consumers" VALUES('3e970036-0154-4008-8619-63db82077190','project','user','INSTANCE',1,0,'141fb0a7-3fe2-4d56-a944-502cb161a258',1.79819532918252754207e+09,1.79819532918252754207e+09);
INSERT INTO "consumers" VALUES('ddddf427-c409-4d42-9094-418a91ec5dbc','project','user','INSTANCE',1,0,'9a843944-cd5f-4ac7-898f-bfd9412ac02e',1.79819532946014928823e+09,1.79819532946014928823e+09);
CREATE TABLE history (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40),
	global_request_id VARCHAR(40),
	user_id VARCHAR(255),
	action VARCHAR(64) NOT NULL,
	provider_uuid VARCHAR(36),
	consumer_uuid VARCHAR(36),
	detail TEXT NOT NULL,
	CONSTRAINT pk_history PRIMARY KEY (id)
);
INSERT INTO "history" VALUES(1,1.79819532828866553305e+09,'req-442e535c-80bc-46fa-ac00-d1dca193bb8b',NULL,'admin','provider.create','6786ce59-4922-4f7b-bd70-0dfac9924abf',NULL,'{"before":null,"after":{"name":"cn1","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(2,1.79819532833006954196e+09,'req-bc5cb01f-d07f-4dd1-869a-21d61c57397b',NULL,'admin','inventories.update','6786ce59-4922-4f7b-bd70-0dfac9924abf',NULL,'{"before":{},"after":{"MEMORY_MB":{"total":65536,"reserved":0,"min_unit":256,"max_unit":2147483647,"step_size":256,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(3,1.79819532836212444301e+09,'req-a009034c-bd38-4cfc-aee9-6cd634ccfaca',NULL,'admin','traits.update','6786ce59-4922-4f7b-bd70-0dfac9924abf',NULL,'{"before":[],"after":["HW_CPU_X86_AVX2"]}');
INSERT INTO "history" VALUES(4,1.79819532837791252132e+09,'req-c7d487d9-f833-45bc-b05b-359fa5f6655b',NULL,'admin','aggregates.update','6786ce59-4922-4f7b-bd70-0dfac9924abf',NULL,'{"before":[],"after":["89498e16-0dcc-4481-8704-c12eb0d49f83"]}');
INSERT INTO "history" VALUES(5,1.79819532838921928401e+09,'req-bbd2dd0f-d5e0-45de-afde-b5affde1bd75',NULL,'admin','provider.create','ae365c8d-1440-49d2-ab34-b1c172758193',NULL,'{"before":null,"after":{"name":"cn1_numa0","parent_provider_uuid":"6786ce59-4922-4f7b-bd70-0dfac9924abf"}}');
INSERT INTO "history" VALUES(6,1.79819532839936232571e+09,'req-bb2ee9d8-fadb-4f2b-8f26-09e9d417e179',NULL,'admin','inventories.update','ae365c8d-1440-49d2-ab34-b1c172758193',NULL,'{"before":{},"after":{"VCPU":{"total":16,"reserved":2,"min_unit":1,"max_unit":8,"step_size":1,"allocation_ratio":1.1}}}');
INSERT INTO "history" VALUES(7,1.79819532840404105187e+09,'req-610cc897-adc7-44fe-81a6-8ae5068d0771',NULL,'admin','provider.create','5dfac380-75fc-4531-a276-3a47768de168',NULL,'{"before":null,"after":{"name":"cn1_gpu0","parent_provider_uuid":"ae365c8d-1440-49d2-ab34-b1c172758193"}}');
INSERT INTO "history" VALUES(8,1.79819532840952682494e+09,'req-a51f8c5e-184d-46ae-a83b-d2d3f0a4d74b',NULL,'admin','resource_class.create',NULL,NULL,'{"before":null,"after":"CUSTOM_MAGIC"}');
INSERT INTO "history" VALUES(9,1.79819532841588616365e+09,'req-bc0dbc58-4d4d-41a8-914b-0e3c4e6b48f9',NULL,'admin','inventories.update','5dfac380-75fc-4531-a276-3a47768de168',NULL,'{"before":{},"after":{"VGPU":{"total":4,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(10,1.79819532842370843886e+09,'req-f89ad858-f4df-4190-bb26-e9b06db16b89',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_FAST"}');
INSERT INTO "history" VALUES(11,1.79819532843578481669e+09,'req-495bc5be-5ed0-49bc-a215-980a4b92e19a',NULL,'admin','traits.update','5dfac380-75fc-4531-a276-3a47768de168',NULL,'{"before":[],"after":["CUSTOM_FAST"]}');
INSERT INTO "history" VALUES(12,1.79819532844554734237e+09,'req-a8166956-db21-47f1-aba3-424e2907d118',NULL,'admin','provider.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b',NULL,'{"before":null,"after":{"name":"Zürich-计算-🖥 ''a\\b\"","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(13,1.79819532845451307296e+09,'req-aa659b2a-bcfa-401c-bfef-d61f88547e9d',NULL,'admin','inventories.update','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b',NULL,'{"before":{},"after":{"VCPU":{"total":32,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"MEMORY_MB":{"total":32768,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(14,1.79819532846186494823e+09,'req-c8f4c8b3-3e4c-4863-a3dc-4d865669a6f0',NULL,'admin','aggregates.update','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b',NULL,'{"before":[],"after":["89498e16-0dcc-4481-8704-c12eb0d49f83"]}');
INSERT INTO "history" VALUES(15,1.79819532846945595748e+09,'req-f9de0239-7b1f-451c-a402-45b6c49fa8a4',NULL,'admin','provider.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d',NULL,'{"before":null,"after":{"name":"pool","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(16,1.79819532847736382485e+09,'req-4c109282-b164-4d86-91d6-1f5f83b744eb',NULL,'admin','inventories.update','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d',NULL,'{"before":{},"after":{"DISK_GB":{"total":2147483647,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(17,1.79819532848608922958e+09,'req-95ebd5b5-83f9-41ba-9ee4-54e4db0f6859',NULL,'admin','traits.update','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d',NULL,'{"before":[],"after":["MISC_SHARES_VIA_AGGREGATE"]}');
INSERT INTO "history" VALUES(18,1.79819532850165557857e+09,'req-e5147e8b-9ea8-464b-97aa-fabfbc19d2e0',NULL,'admin','aggregates.update','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d',NULL,'{"before":[],"after":["89498e16-0dcc-4481-8704-c12eb0d49f83"]}');
INSERT INTO "history" VALUES(19,1.79819532851671361924e+09,'req-ec1a055e-9b21-47ea-bcb7-db698c1842ff',NULL,'admin','provider.create','0fa9219e-28fc-42b4-8a0c-9c06af569473',NULL,'{"before":null,"after":{"name":"retired","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(20,1.79819532852570366857e+09,'req-b50baea6-b8f6-4fa0-a604-bed3e2d28e5d',NULL,'admin','inventories.update','0fa9219e-28fc-42b4-8a0c-9c06af569473',NULL,'{"before":{},"after":{"VCPU":{"total":1,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(21,1.79819532853388381003e+09,'req-d10f160d-c6ab-42ac-b542-be21add51d0f',NULL,'admin','provider.delete','0fa9219e-28fc-42b4-8a0c-9c06af569473',NULL,'{"before":{"name":"retired","parent_provider_uuid":null},"after":null}');
INSERT INTO "history" VALUES(22,1.79819532855587172512e+09,'req-be75dd05-3329-49f0-b736-bc2622798600',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_UNUSED"}');
INSERT INTO "history" VALUES(23,1.79819532857446360589e+09,'req-1ae541a9-995a-41cd-982d-324a3dab01e5',NULL,'zoe','allocations.create','ae365c8d-1440-49d2-ab34-b1c172758193','80fb8279-d04b-4b48-ae13-48bc79bfff37','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(24,1.79819532857446360589e+09,'req-1ae541a9-995a-41cd-982d-324a3dab01e5',NULL,'zoe','allocations.create','5dfac380-75fc-4531-a276-3a47768de168','80fb8279-d04b-4b48-ae13-48bc79bfff37','{"before":null,"after":{"resources":{"VGPU":1,"CUSTOM_MAGIC":5},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(25,1.79819532857446360589e+09,'req-1ae541a9-995a-41cd-982d-324a3dab01e5',NULL,'zoe','allocations.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','80fb8279-d04b-4b48-ae13-48bc79bfff37','{"before":null,"after":{"resources":{"DISK_GB":1073741824},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(26,1.79819532860652232168e+09,'req-fc568e04-7c0c-4770-bdd4-7a50bc753f9c',NULL,'admin','inventories.update','5dfac380-75fc-4531-a276-3a47768de168',NULL,'{"before":{"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}},"after":{"CUSTOM_MAGIC":{"total":3,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(27,1.79819532862246012688e+09,'req-b650ef2a-d7eb-41a2-b271-41e1f642fae5',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','7e1ede43-eeba-48b0-97e5-7fb88bd42717','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"p","user_id":"u","consumer_type":null}}');
INSERT INTO "history" VALUES(28,1.79819532872086119655e+09,'req-bdea62b1-1857-435f-ae81-3999bfecaf69',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"0180be39-54a5-4cc1-b8ee-405e9d52114c","state":"confirmed"}}');
INSERT INTO "history" VALUES(29,1.79819532872086119655e+09,'req-bdea62b1-1857-435f-ae81-3999bfecaf69',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','6da291f6-7203-466f-909b-4621ffeeb244','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(30,1.79819532872086119655e+09,'req-bdea62b1-1857-435f-ae81-3999bfecaf69',NULL,'admin','allocations.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','6da291f6-7203-466f-909b-4621ffeeb244','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(31,1.79819532872086119655e+09,'req-bdea62b1-1857-435f-ae81-3999bfecaf69',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','eb479eb2-2fb8-4c22-a489-6a08d708ffd6','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(32,1.79819532872086119655e+09,'req-bdea62b1-1857-435f-ae81-3999bfecaf69',NULL,'admin','allocations.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','eb479eb2-2fb8-4c22-a489-6a08d708ffd6','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(33,1.79819532883000087735e+09,'req-da6c0d36-78a3-493a-8721-3e23c6e3eb16',NULL,'admin','allocations.update','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','6da291f6-7203-466f-909b-4621ffeeb244','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":{"resources":{"VCPU":3},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(34,1.79819532883000087735e+09,'req-da6c0d36-78a3-493a-8721-3e23c6e3eb16',NULL,'admin','allocations.delete','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','6da291f6-7203-466f-909b-4621ffeeb244','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(35,1.79819532893611979482e+09,'req-213dd932-fa6f-4644-b651-90881d0227a5',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"8875cf5a-50ec-440e-b119-5b1dac50a945","state":"confirmed"}}');
INSERT INTO "history" VALUES(36,1.79819532893611979482e+09,'req-213dd932-fa6f-4644-b651-90881d0227a5',NULL,'admin','allocations.create','ae365c8d-1440-49d2-ab34-b1c172758193','a14e5553-607c-4cff-9b9d-087430153aba','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(37,1.79819532893611979482e+09,'req-213dd932-fa6f-4644-b651-90881d0227a5',NULL,'admin','allocations.create','6786ce59-4922-4f7b-bd70-0dfac9924abf','a14e5553-607c-4cff-9b9d-087430153aba','{"before":null,"after":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(38,1.79819532893611979482e+09,'req-213dd932-fa6f-4644-b651-90881d0227a5',NULL,'admin','allocations.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','a14e5553-607c-4cff-9b9d-087430153aba','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(39,1.7981953289970870018e+09,'req-db4c2419-91fb-4988-b2e2-9f1fc49b1bb9',NULL,'admin','allocations.delete','6786ce59-4922-4f7b-bd70-0dfac9924abf','a14e5553-607c-4cff-9b9d-087430153aba','{"before":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(40,1.7981953289970870018e+09,'req-db4c2419-91fb-4988-b2e2-9f1fc49b1bb9',NULL,'admin','allocations.delete','ae365c8d-1440-49d2-ab34-b1c172758193','a14e5553-607c-4cff-9b9d-087430153aba','{"before":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(41,1.7981953289970870018e+09,'req-db4c2419-91fb-4988-b2e2-9f1fc49b1bb9',NULL,'admin','allocations.delete','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','a14e5553-607c-4cff-9b9d-087430153aba','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(42,1.7981953289970870018e+09,'req-db4c2419-91fb-4988-b2e2-9f1fc49b1bb9',NULL,'admin','claims.release',NULL,NULL,'{"before":{"claim":"8875cf5a-50ec-440e-b119-5b1dac50a945","state":"confirmed"},"after":{"claim":"8875cf5a-50ec-440e-b119-5b1dac50a945","state":"released"}}');
INSERT INTO "history" VALUES(43,1.79819532911578083044e+09,'req-f5d10a25-6ef7-4ecf-9f1b-7feb65dfcb5b',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(44,1.79819532918252754207e+09,'req-d9f4b357-9287-4e74-b043-7ed0b4efe0c1',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"141fb0a7-3fe2-4d56-a944-502cb161a258","state":"moving"}}');
INSERT INTO "history" VALUES(45,1.79819532918252754207e+09,'req-d9f4b357-9287-4e74-b043-7ed0b4efe0c1',NULL,'admin','allocations.delete','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6','{"before":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(46,1.79819532918252754207e+09,'req-d9f4b357-9287-4e74-b043-7ed0b4efe0c1',NULL,'admin','allocations.create','ae365c8d-1440-49d2-ab34-b1c172758193','a5c1f60b-40b9-4517-b3a7-e2f8d02d70d6','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(47,1.79819532918252754207e+09,'req-d9f4b357-9287-4e74-b043-7ed0b4efe0c1',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','3e970036-0154-4008-8619-63db82077190','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(48,1.79819532926895356175e+09,'req-08efce3f-97b5-4bce-983b-23d42bc05847',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"bd8d3eaa-3f8c-4931-9425-cf9f0f79b638","state":"held"}}');
INSERT INTO "history" VALUES(49,1.79819532926895356175e+09,'req-08efce3f-97b5-4bce-983b-23d42bc05847',NULL,'admin','allocations.create','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','f750dc81-ea31-4a6b-abff-90b995cb20cc','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(50,1.79819532926895356175e+09,'req-08efce3f-97b5-4bce-983b-23d42bc05847',NULL,'admin','allocations.create','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','f750dc81-ea31-4a6b-abff-90b995cb20cc','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(51,1.79819532935851073267e+09,NULL,NULL,NULL,'allocations.delete','a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','f750dc81-ea31-4a6b-abff-90b995cb20cc','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(52,1.79819532935851073267e+09,NULL,NULL,NULL,'allocations.delete','e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','f750dc81-ea31-4a6b-abff-90b995cb20cc','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(53,1.79819532935851073267e+09,NULL,NULL,NULL,'claims.expire',NULL,NULL,'{"before":{"claim":"bd8d3eaa-3f8c-4931-9425-cf9f0f79b638","state":"held"},"after":{"claim":"bd8d3eaa-3f8c-4931-9425-cf9f0f79b638","state":"expired"}}');
INSERT INTO "history" VALUES(54,1.79819532946014928823e+09,'req-3272a11a-48be-4b6b-9797-84886f438859',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"9a843944-cd5f-4ac7-898f-bfd9412ac02e","state":"held"}}');
INSERT INTO "history" VALUES(55,1.79819532946014928823e+09,'req-3272a11a-48be-4b6b-9797-84886f438859',NULL,'admin','allocations.create','ae365c8d-1440-49d2-ab34-b1c172758193','ddddf427-c409-4d42-9094-418a91ec5dbc','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(56,1.79819532946014928823e+09,'req-3272a11a-48be-4b6b-9797-84886f438859',NULL,'admin','allocations.create','5dfac380-75fc-4531-a276-3a47768de168','ddddf427-c409-4d42-9094-418a91ec5dbc','{"before":null,"after":{"resources":{"VGPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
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
INSERT INTO "inventories" VALUES(1,2,65536,0,256,2147483647,256,1.0,0,1.79819532833006954196e+09,1.79819532833006954196e+09);
INSERT INTO "inventories" VALUES(2,1,16,2,1,8,1,1.1,5,1.79819532839936232571e+09,1.79819532839936232571e+09);
INSERT INTO "inventories" VALUES(3,11,4,0,1,2147483647,1,1.0,2,1.79819532841588616365e+09,1.79819532860652232168e+09);
INSERT INTO "inventories" VALUES(3,22,3,0,1,2147483647,1,1.0,5,1.79819532841588616365e+09,1.79819532860652232168e+09);
INSERT INTO "inventories" VALUES(4,1,32,0,1,2147483647,1,1.0,7,1.79819532845451307296e+09,1.79819532845451307296e+09);
INSERT INTO "inventories" VALUES(4,2,32768,0,1,2147483647,1,1.0,512,1.79819532845451307296e+09,1.79819532845451307296e+09);
INSERT INTO "inventories" VALUES(5,3,2147483647,0,1,2147483647,1,1.0,1073741834,1.79819532847736382485e+09,1.79819532847736382485e+09);
CREATE TABLE journal (
	position INTEGER NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	changes TEXT NOT NULL,
	CONSTRAINT pk_journal PRIMARY KEY (position)
);
INSERT INTO "journal" VALUES(33,'5db1cda7b581db42','c1b9d2a2f29be485','[{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[4,3,1798195328.6224601,{"VCPU":1,"MEMORY_MB":0}]},[],false,false]');
INSERT INTO "journal" VALUES(34,'90a625fc33f4ea36','22eeead3ac2d09a5','[{"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[7,5,1798195328.7208612,{"DISK_GB":1073741834}],"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[6,5,1798195328.8300009,{"VCPU":5,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(36,'aa6d615d1ce861be','849092727db16349','[{"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[6,5,1798195328.7208612,{"DISK_GB":1073741844}],"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[5,4,1798195328.7208612,{"VCPU":3,"MEMORY_MB":1024}]},[],false,false]');
INSERT INTO "journal" VALUES(37,'231f32cca8cbb14d','6512397b35711bce','[{},["0fa9219e-28fc-42b4-8a0c-9c06af569473"],false,false]');
INSERT INTO "journal" VALUES(39,'26a167c31a4be185','c7a3994b773e2601','[{},["5dfac380-75fc-4531-a276-3a47768de168"],false,false]');
INSERT INTO "journal" VALUES(41,'7f730e2a1e0b80d7','29b79e86ed8cd2b1','[{},["6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(43,'8d75cb26ee5f80ef','2b4d09b5ca63bf19','[{},["6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(44,'35436e28673f8a77','2cbddbbc2e216be3','[{},["e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"],false,false]');
INSERT INTO "journal" VALUES(46,'d5c692d1d4cd3194','2ef32e96c5e270fa','[{},["6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(47,'a95a6aae6b1e6503','efbd29eb4a993e93','[{},["5dfac380-75fc-4531-a276-3a47768de168","ae365c8d-1440-49d2-ab34-b1c172758193","6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(49,'3bff87567d16d164','518a6ccf87b5fb83','[{},["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b"],false,false]');
INSERT INTO "journal" VALUES(50,'4f580dd8bbdb49a0','b20dbccdd4293519','[{},[],true,false]');
INSERT INTO "journal" VALUES(51,'dcaa1a065273a9bd','d30569e3b022ee35','[{"ae365c8d-1440-49d2-ab34-b1c172758193":[4,2,1798195328.5744636,{"VCPU":2}],"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[5,4,1798195328.5744636,{"DISK_GB":1073741824}],"5dfac380-75fc-4531-a276-3a47768de168":[4,3,1798195328.5744636,{"VGPU":1,"CUSTOM_MAGIC":5}]},[],false,false]');
INSERT INTO "journal" VALUES(52,'61f022232e00e593','7429c9099bff65e9','[{},["0fa9219e-28fc-42b4-8a0c-9c06af569473"],false,false]');
INSERT INTO "journal" VALUES(53,'53d1dbbf462f74dc','1505eae0eb98b4fe','[{"ae365c8d-1440-49d2-ab34-b1c172758193":[5,3,1798195328.9361198,{"VCPU":3}],"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[8,6,1798195328.9361198,{"DISK_GB":1073741844}],"6786ce59-4922-4f7b-bd70-0dfac9924abf":[7,4,1798195328.9361198,{"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(54,'20d820f169949afc','16841e23de638668','[{"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[11,7,1798195329.2689536,{"DISK_GB":1073741834}],"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[10,8,1798195329.2689536,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(56,'2733cc4eb82227e4','981115d452a183ae','[{},["6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(57,'32634f0f2ea96f38','995421602ef2b805','[{},["ae365c8d-1440-49d2-ab34-b1c172758193","6786ce59-4922-4f7b-bd70-0dfac9924abf"],false,false]');
INSERT INTO "journal" VALUES(58,'490775fcc7f35554','fa8c9327361f3739','[{},["5dfac380-75fc-4531-a276-3a47768de168"],false,false]');
INSERT INTO "journal" VALUES(59,'11d6496d65bee758','fb23ea32197362c2','[{},["e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"],false,false]');
INSERT INTO "journal" VALUES(61,'53a14c5e37341244','bd039939f7cf2bb5','[{"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[10,7,1798195329.2689536,{"DISK_GB":1073741844}],"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[9,8,1798195329.2689536,{"VCPU":8,"MEMORY_MB":1024}]},[],false,false]');
INSERT INTO "journal" VALUES(63,'06de4b7f24bd2a73','bf67f6b56b619dad','[{},["ae365c8d-1440-49d2-ab34-b1c172758193"],false,false]');
INSERT INTO "journal" VALUES(65,'c1b9d2a2f29be485','a19d4127fe9d6b71','[{"ae365c8d-1440-49d2-ab34-b1c172758193":[8,5,1798195329.4601493,{"VCPU":5}],"5dfac380-75fc-4531-a276-3a47768de168":[6,5,1798195329.4601493,{"VGPU":2,"CUSTOM_MAGIC":5}]},[],false,false]');
INSERT INTO "journal" VALUES(66,'22eeead3ac2d09a5','4248645757149b91','[{"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[7,6,1798195329.1157808,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(71,'c7a3994b773e2601','877029cd344a2d27','[{"ae365c8d-1440-49d2-ab34-b1c172758193":[7,4,1798195329.1825275,{"VCPU":4}],"a0b046c0-4102-42f8-8ad1-ff3cffd4d49b":[8,7,1798195329.1825275,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(73,'29b79e86ed8cd2b1','89deaab4dafd12d0','[{},["5dfac380-75fc-4531-a276-3a47768de168"],false,false]');
INSERT INTO "journal" VALUES(78,'2ef32e96c5e270fa','8e3587ffd822b3d0','[{},[],true,false]');
INSERT INTO "journal" VALUES(85,'1505eae0eb98b4fe','559d77435e2c966a','[{"ae365c8d-1440-49d2-ab34-b1c172758193":[6,3,1798195328.9361198,{"VCPU":2}],"e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d":[9,6,1798195328.9361198,{"DISK_GB":1073741834}],"6786ce59-4922-4f7b-bd70-0dfac9924abf":[8,4,1798195328.9361198,{"MEMORY_MB":0}]},[],false,false]');
INSERT INTO "journal" VALUES(88,'981115d452a183ae','78771c858a27ad1d','[{},["e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"],false,false]');
INSERT INTO "journal" VALUES(89,'995421602ef2b805','39f534f4e0bc1bab','[{},["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b"],false,false]');
INSERT INTO "journal" VALUES(105,'89deaab4dafd12d0','e9976dd5f0678806','[{},[],true,false]');
INSERT INTO "journal" VALUES(120,'78771c858a27ad1d','18296b5199fda5d8','[{},[],true,false]');
INSERT INTO "journal" VALUES(121,'39f534f4e0bc1bab','b9d6447742dce420','[{},["a0b046c0-4102-42f8-8ad1-ff3cffd4d49b"],false,false]');
INSERT INTO "journal" VALUES(153,'b9d6447742dce420','3967533fca81833c','[{},["e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d"],false,false]');
INSERT INTO "journal" VALUES(185,'3967533fca81833c','199d79c0e879b7ee','[{},["0fa9219e-28fc-42b4-8a0c-9c06af569473"],false,false]');
CREATE TABLE lanes (
	id INTEGER NOT NULL,
	seq BIGINT NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES(0,0,'','409cc132c94c21fc');
INSERT INTO "lanes" VALUES(1,2,'c1b9d2a2f29be485','a19d4127fe9d6b71');
INSERT INTO "lanes" VALUES(2,2,'22eeead3ac2d09a5','4248645757149b91');
INSERT INTO "lanes" VALUES(3,0,'','6ece09a3bc3129e8');
INSERT INTO "lanes" VALUES(4,1,'aa6d615d1ce861be','849092727db16349');
INSERT INTO "lanes" VALUES(5,1,'231f32cca8cbb14d','6512397b35711bce');
INSERT INTO "lanes" VALUES(6,0,'','48b085ff30c050a8');
INSERT INTO "lanes" VALUES(7,2,'c7a3994b773e2601','877029cd344a2d27');
INSERT INTO "lanes" VALUES(8,0,'','c167460e0fff50f8');
INSERT INTO "lanes" VALUES(9,3,'89deaab4dafd12d0','e9976dd5f0678806');
INSERT INTO "lanes" VALUES(10,0,'','9d0a8b5b7e7ee838');
INSERT INTO "lanes" VALUES(11,1,'8d75cb26ee5f80ef','2b4d09b5ca63bf19');
INSERT INTO "lanes" VALUES(12,1,'35436e28673f8a77','2cbddbbc2e216be3');
INSERT INTO "lanes" VALUES(13,0,'','d8eae020e862d6eb');
INSERT INTO "lanes" VALUES(14,2,'2ef32e96c5e270fa','8e3587ffd822b3d0');
INSERT INTO "lanes" VALUES(15,1,'a95a6aae6b1e6503','efbd29eb4a993e93');
INSERT INTO "lanes" VALUES(16,0,'','be15b2c1815b11b4');
INSERT INTO "lanes" VALUES(17,1,'3bff87567d16d164','518a6ccf87b5fb83');
INSERT INTO "lanes" VALUES(18,1,'4f580dd8bbdb49a0','b20dbccdd4293519');
INSERT INTO "lanes" VALUES(19,1,'dcaa1a065273a9bd','d30569e3b022ee35');
INSERT INTO "lanes" VALUES(20,1,'61f022232e00e593','7429c9099bff65e9');
INSERT INTO "lanes" VALUES(21,2,'1505eae0eb98b4fe','559d77435e2c966a');
INSERT INTO "lanes" VALUES(22,1,'20d820f169949afc','16841e23de638668');
INSERT INTO "lanes" VALUES(23,0,'','60d9fedde6064fce');
INSERT INTO "lanes" VALUES(24,3,'78771c858a27ad1d','18296b5199fda5d8');
INSERT INTO "lanes" VALUES(25,5,'3967533fca81833c','199d79c0e879b7ee');
INSERT INTO "lanes" VALUES(26,1,'490775fcc7f35554','fa8c9327361f3739');
INSERT INTO "lanes" VALUES(27,1,'11d6496d65bee758','fb23ea32197362c2');
INSERT INTO "lanes" VALUES(28,0,'','0ede220cebff829a');
INSERT INTO "lanes" VALUES(29,1,'53a14c5e37341244','bd039939f7cf2bb5');
INSERT INTO "lanes" VALUES(30,0,'','ad9f449a9b1feb96');
INSERT INTO "lanes" VALUES(31,1,'06de4b7f24bd2a73','bf67f6b56b619dad');
CREATE TABLE provider_aggregates (
	provider_id INTEGER NOT NULL,
	aggregate_uuid VARCHAR(36) NOT NULL,
	CONSTRAINT pk_provider_aggregates PRIMARY KEY (provider_id, aggregate_uuid),
	CONSTRAINT fk_provider_aggregates_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id)
);
INSERT INTO "provider_aggregates" VALUES(1,'89498e16-0dcc-4481-8704-c12eb0d49f83');
INSERT INTO "provider_aggregates" VALUES(4,'89498e16-0dcc-4481-8704-c12eb0d49f83');
INSERT INTO "provider_aggregates" VALUES(5,'89498e16-0dcc-4481-8704-c12eb0d49f83');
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
INSERT INTO "providers" VALUES(1,'6786ce59-4922-4f7b-bd70-0dfac9924abf','cn1',NULL,'6786ce59-4922-4f7b-bd70-0dfac9924abf',4,8,1.79819532828866553305e+09,1.79819532893611979482e+09);
INSERT INTO "providers" VALUES(2,'ae365c8d-1440-49d2-ab34-b1c172758193','cn1_numa0','6786ce59-4922-4f7b-bd70-0dfac9924abf','6786ce59-4922-4f7b-bd70-0dfac9924abf',5,8,1.79819532838921928401e+09,1.79819532946014928823e+09);
INSERT INTO "providers" VALUES(3,'5dfac380-75fc-4531-a276-3a47768de168','cn1_gpu0','ae365c8d-1440-49d2-ab34-b1c172758193','6786ce59-4922-4f7b-bd70-0dfac9924abf',5,6,1.79819532840404105187e+09,1.79819532946014928823e+09);
INSERT INTO "providers" VALUES(4,'a0b046c0-4102-42f8-8ad1-ff3cffd4d49b','Zürich-计算-🖥 ''a\b"',NULL,'a0b046c0-4102-42f8-8ad1-ff3cffd4d49b',8,10,1.79819532844554734237e+09,1.79819532926895356175e+09);
INSERT INTO "providers" VALUES(5,'e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d','pool',NULL,'e7368731-ba7c-4f02-b8bf-28fcaf5f6d7d',7,11,1.79819532846945595748e+09,1.79819532926895356175e+09);
CREATE TABLE refusals (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40) NOT NULL,
	global_request_id VARCHAR(40),
	detail TEXT NOT NULL,
	CONSTRAINT pk_refusals PRIMARY KEY (id)
);
INSERT INTO "refusals" VALUES(1,1.79819532952091646195e+09,'req-ea4e3a51-f1c9-4362-b380-1d2c0bcbc219','req-f825de80-1983-41b2-a177-0c475c6063aa','{"query":"resources=VGPU:4","summary":"0 of 2 hosts fit: 1 has no VGPU, 1 has too little free VGPU","reasons":[{"code":"no_inventory","group":"","subject":"VGPU","hosts":1,"message":"has no VGPU"},{"code":"insufficient_capacity","group":"","subject":"VGPU","hosts":1,"message":"has too little free VGPU"}]}');
CREATE TABLE resource_classes (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_resource_classes PRIMARY KEY (id),
	CONSTRAINT uq_resource_classes_name UNIQUE (name)
);
INSERT INTO "resource_classes" VALUES(1,'VCPU',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(2,'MEMORY_MB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(3,'DISK_GB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(4,'PCI_DEVICE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(5,'SRIOV_NET_VF',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(6,'NUMA_SOCKET',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(7,'NUMA_CORE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(8,'NUMA_THREAD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(9,'NUMA_MEMORY_MB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(10,'IPV4_ADDRESS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(11,'VGPU',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(12,'VGPU_DISPLAY_HEAD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(13,'NET_BW_EGR_KILOBIT_PER_SEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(14,'NET_BW_IGR_KILOBIT_PER_SEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(15,'PCPU',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(16,'MEM_ENCRYPTION_CONTEXT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(17,'FPGA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(18,'PGPU',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(19,'NET_PACKET_RATE_KILOPACKET_PER_SEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(20,'NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(21,'NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "resource_classes" VALUES(22,'CUSTOM_MAGIC',1.79819532840952682494e+09,1.79819532840952682494e+09);
CREATE TABLE traits (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_traits PRIMARY KEY (id),
	CONSTRAINT uq_traits_name UNIQUE (name)
);
INSERT INTO "traits" VALUES(1,'COMPUTE_ACCELERATORS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(2,'COMPUTE_ADDRESS_SPACE_EMULATED',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(3,'COMPUTE_ADDRESS_SPACE_PASSTHROUGH',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(4,'COMPUTE_ARCH_AARCH64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(5,'COMPUTE_ARCH_MIPSEL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(6,'COMPUTE_ARCH_PPC64LE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(7,'COMPUTE_ARCH_RISCV64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(8,'COMPUTE_ARCH_S390X',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(9,'COMPUTE_ARCH_X86_64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(10,'COMPUTE_CONFIG_DRIVE_REGENERATION',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(11,'COMPUTE_DEVICE_TAGGING',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(12,'COMPUTE_EPHEMERAL_ENCRYPTION',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(13,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(14,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKSV2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(15,'COMPUTE_EPHEMERAL_ENCRYPTION_PLAIN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(16,'COMPUTE_FIRMWARE_BIOS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(17,'COMPUTE_FIRMWARE_UEFI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(18,'COMPUTE_GRAPHICS_MODEL_BOCHS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(19,'COMPUTE_GRAPHICS_MODEL_CIRRUS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(20,'COMPUTE_GRAPHICS_MODEL_GOP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(21,'COMPUTE_GRAPHICS_MODEL_NONE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(22,'COMPUTE_GRAPHICS_MODEL_QXL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(23,'COMPUTE_GRAPHICS_MODEL_VGA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(24,'COMPUTE_GRAPHICS_MODEL_VIRTIO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(25,'COMPUTE_GRAPHICS_MODEL_VMVGA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(26,'COMPUTE_GRAPHICS_MODEL_XEN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(27,'COMPUTE_IMAGE_TYPE_AKI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(28,'COMPUTE_IMAGE_TYPE_AMI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(29,'COMPUTE_IMAGE_TYPE_ARI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(30,'COMPUTE_IMAGE_TYPE_ISO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(31,'COMPUTE_IMAGE_TYPE_PLOOP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(32,'COMPUTE_IMAGE_TYPE_QCOW2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(33,'COMPUTE_IMAGE_TYPE_RAW',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(34,'COMPUTE_IMAGE_TYPE_VDI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(35,'COMPUTE_IMAGE_TYPE_VHD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(36,'COMPUTE_IMAGE_TYPE_VHDX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(37,'COMPUTE_IMAGE_TYPE_VMDK',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(38,'COMPUTE_MANAGED_PCI_DEVICE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(39,'COMPUTE_MEM_BACKING_FILE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(40,'COMPUTE_MIGRATE_AUTO_CONVERGE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(41,'COMPUTE_MIGRATE_POST_COPY',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(42,'COMPUTE_NET_ATTACH_INTERFACE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(43,'COMPUTE_NET_ATTACH_INTERFACE_WITH_TAG',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(44,'COMPUTE_NET_VIF_MODEL_E1000',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(45,'COMPUTE_NET_VIF_MODEL_E1000E',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(46,'COMPUTE_NET_VIF_MODEL_IGB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(47,'COMPUTE_NET_VIF_MODEL_LAN9118',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(48,'COMPUTE_NET_VIF_MODEL_NE2K_PCI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(49,'COMPUTE_NET_VIF_MODEL_NETFRONT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(50,'COMPUTE_NET_VIF_MODEL_PCNET',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(51,'COMPUTE_NET_VIF_MODEL_RTL8139',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(52,'COMPUTE_NET_VIF_MODEL_SPAPR_VLAN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(53,'COMPUTE_NET_VIF_MODEL_SRIOV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(54,'COMPUTE_NET_VIF_MODEL_VIRTIO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(55,'COMPUTE_NET_VIF_MODEL_VMXNET',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(56,'COMPUTE_NET_VIF_MODEL_VMXNET3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(57,'COMPUTE_NET_VIRTIO_PACKED',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(58,'COMPUTE_NODE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(59,'COMPUTE_REMOTE_MANAGED_PORTS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(60,'COMPUTE_RESCUE_BFV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(61,'COMPUTE_SAME_HOST_COLD_MIGRATE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(62,'COMPUTE_SECURITY_STATELESS_FIRMWARE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(63,'COMPUTE_SECURITY_TPM_1_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(64,'COMPUTE_SECURITY_TPM_2_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(65,'COMPUTE_SECURITY_TPM_CRB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(66,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_DEPLOYMENT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(67,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_HOST',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(68,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(69,'COMPUTE_SECURITY_TPM_TIS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(70,'COMPUTE_SECURITY_UEFI_SECURE_BOOT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(71,'COMPUTE_SHARE_LOCAL_FS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(72,'COMPUTE_SOCKET_PCI_NUMA_AFFINITY',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(73,'COMPUTE_SOUND_MODEL_AC97',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(74,'COMPUTE_SOUND_MODEL_ES1370',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(75,'COMPUTE_SOUND_MODEL_ICH6',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(76,'COMPUTE_SOUND_MODEL_ICH9',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(77,'COMPUTE_SOUND_MODEL_PCSPK',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(78,'COMPUTE_SOUND_MODEL_SB16',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(79,'COMPUTE_SOUND_MODEL_USB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(80,'COMPUTE_SOUND_MODEL_VIRTIO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(81,'COMPUTE_STATUS_DISABLED',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(82,'COMPUTE_STORAGE_BUS_FDC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(83,'COMPUTE_STORAGE_BUS_IDE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(84,'COMPUTE_STORAGE_BUS_LXC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(85,'COMPUTE_STORAGE_BUS_SATA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(86,'COMPUTE_STORAGE_BUS_SCSI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(87,'COMPUTE_STORAGE_BUS_UML',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(88,'COMPUTE_STORAGE_BUS_USB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(89,'COMPUTE_STORAGE_BUS_VIRTIO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(90,'COMPUTE_STORAGE_BUS_XEN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(91,'COMPUTE_STORAGE_VIRTIO_FS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(92,'COMPUTE_TRUSTED_CERTS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(93,'COMPUTE_USB_MODEL_NEC_XHCI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(94,'COMPUTE_USB_MODEL_QEMU_XHCI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(95,'COMPUTE_VIOMMU_MODEL_AUTO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(96,'COMPUTE_VIOMMU_MODEL_INTEL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(97,'COMPUTE_VIOMMU_MODEL_SMMUV3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(98,'COMPUTE_VIOMMU_MODEL_VIRTIO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(99,'COMPUTE_VOLUME_ATTACH',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(100,'COMPUTE_VOLUME_ATTACH_WITH_TAG',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(101,'COMPUTE_VOLUME_EXTEND',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(102,'COMPUTE_VOLUME_MULTI_ATTACH',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(103,'HW_ARCH_AARCH64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(104,'HW_ARCH_ALPHA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(105,'HW_ARCH_ARMV6',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(106,'HW_ARCH_ARMV7',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(107,'HW_ARCH_ARMV7B',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(108,'HW_ARCH_CRIS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(109,'HW_ARCH_I686',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(110,'HW_ARCH_IA64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(111,'HW_ARCH_LM32',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(112,'HW_ARCH_M68K',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(113,'HW_ARCH_MICROBLAZE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(114,'HW_ARCH_MICROBLAZEEL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(115,'HW_ARCH_MIPS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(116,'HW_ARCH_MIPS64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(117,'HW_ARCH_MIPS64EL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(118,'HW_ARCH_MIPSEL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(119,'HW_ARCH_OPENRISC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(120,'HW_ARCH_PARISC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(121,'HW_ARCH_PARISC64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(122,'HW_ARCH_PPC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(123,'HW_ARCH_PPC64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(124,'HW_ARCH_PPC64LE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(125,'HW_ARCH_PPCEMB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(126,'HW_ARCH_PPCLE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(127,'HW_ARCH_S390',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(128,'HW_ARCH_S390X',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(129,'HW_ARCH_SH4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(130,'HW_ARCH_SH4EB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(131,'HW_ARCH_SPARC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(132,'HW_ARCH_SPARC64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(133,'HW_ARCH_UNICORE32',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(134,'HW_ARCH_X86_64',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(135,'HW_ARCH_XTENSA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(136,'HW_ARCH_XTENSAEB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(137,'HW_CPU_AARCH64_AES',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(138,'HW_CPU_AARCH64_ASIMD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(139,'HW_CPU_AARCH64_ASIMDDP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(140,'HW_CPU_AARCH64_ASIMDHP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(141,'HW_CPU_AARCH64_ASIMDRDM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(142,'HW_CPU_AARCH64_ATOMICS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(143,'HW_CPU_AARCH64_CPUID',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(144,'HW_CPU_AARCH64_CRC32',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(145,'HW_CPU_AARCH64_DCPOP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(146,'HW_CPU_AARCH64_EVTSTRM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(147,'HW_CPU_AARCH64_FCMA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(148,'HW_CPU_AARCH64_FP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(149,'HW_CPU_AARCH64_FPHP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(150,'HW_CPU_AARCH64_JSCVT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(151,'HW_CPU_AARCH64_LRCPC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(152,'HW_CPU_AARCH64_PMULL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(153,'HW_CPU_AARCH64_SHA1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(154,'HW_CPU_AARCH64_SHA2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(155,'HW_CPU_AARCH64_SHA3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(156,'HW_CPU_AARCH64_SHA512',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(157,'HW_CPU_AARCH64_SM3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(158,'HW_CPU_AARCH64_SM4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(159,'HW_CPU_AARCH64_SVE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(160,'HW_CPU_AMD_SEV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(161,'HW_CPU_HYPERTHREADING',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(162,'HW_CPU_PPC64LE_POWER8',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(163,'HW_CPU_PPC64LE_POWER9',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(164,'HW_CPU_X86_3DNOW',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(165,'HW_CPU_X86_ABM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(166,'HW_CPU_X86_AESNI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(167,'HW_CPU_X86_AMD_IBPB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(168,'HW_CPU_X86_AMD_NO_SSB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(169,'HW_CPU_X86_AMD_SEV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(170,'HW_CPU_X86_AMD_SEV_ES',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(171,'HW_CPU_X86_AMD_SEV_SNP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(172,'HW_CPU_X86_AMD_SSBD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(173,'HW_CPU_X86_AMD_SVM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(174,'HW_CPU_X86_AMD_VIRT_SSBD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(175,'HW_CPU_X86_AMXBF16',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(176,'HW_CPU_X86_AMXINT8',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(177,'HW_CPU_X86_AMXTILE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(178,'HW_CPU_X86_ASF',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(179,'HW_CPU_X86_AVX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(180,'HW_CPU_X86_AVX2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(181,'HW_CPU_X86_AVX512BITALG',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(182,'HW_CPU_X86_AVX512BW',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(183,'HW_CPU_X86_AVX512CD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(184,'HW_CPU_X86_AVX512DQ',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(185,'HW_CPU_X86_AVX512ER',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(186,'HW_CPU_X86_AVX512F',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(187,'HW_CPU_X86_AVX512GFNI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(188,'HW_CPU_X86_AVX512IFMA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(189,'HW_CPU_X86_AVX512PF',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(190,'HW_CPU_X86_AVX512VAES',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(191,'HW_CPU_X86_AVX512VBMI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(192,'HW_CPU_X86_AVX512VBMI2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(193,'HW_CPU_X86_AVX512VL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(194,'HW_CPU_X86_AVX512VNNI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(195,'HW_CPU_X86_AVX512VPCLMULQDQ',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(196,'HW_CPU_X86_AVX512VPOPCNTDQ',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(197,'HW_CPU_X86_BMI',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(198,'HW_CPU_X86_BMI2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(199,'HW_CPU_X86_CLMUL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(200,'HW_CPU_X86_F16C',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(201,'HW_CPU_X86_FMA3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(202,'HW_CPU_X86_FMA4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(203,'HW_CPU_X86_INTEL_MD_CLEAR',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(204,'HW_CPU_X86_INTEL_PCID',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(205,'HW_CPU_X86_INTEL_SPEC_CTRL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(206,'HW_CPU_X86_INTEL_SSBD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(207,'HW_CPU_X86_INTEL_TDX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(208,'HW_CPU_X86_INTEL_VMX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(209,'HW_CPU_X86_MMX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(210,'HW_CPU_X86_MPX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(211,'HW_CPU_X86_PDPE1GB',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(212,'HW_CPU_X86_SGX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(213,'HW_CPU_X86_SHA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(214,'HW_CPU_X86_SSE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(215,'HW_CPU_X86_SSE2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(216,'HW_CPU_X86_SSE3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(217,'HW_CPU_X86_SSE41',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(218,'HW_CPU_X86_SSE42',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(219,'HW_CPU_X86_SSE4A',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(220,'HW_CPU_X86_SSSE3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(221,'HW_CPU_X86_STIBP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(222,'HW_CPU_X86_SVM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(223,'HW_CPU_X86_TBM',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(224,'HW_CPU_X86_TSX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(225,'HW_CPU_X86_VMX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(226,'HW_CPU_X86_XOP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(227,'HW_GPU_API_DIRECT2D',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(228,'HW_GPU_API_DIRECT3D_V10_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(229,'HW_GPU_API_DIRECT3D_V10_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(230,'HW_GPU_API_DIRECT3D_V11_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(231,'HW_GPU_API_DIRECT3D_V11_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(232,'HW_GPU_API_DIRECT3D_V11_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(233,'HW_GPU_API_DIRECT3D_V11_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(234,'HW_GPU_API_DIRECT3D_V12_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(235,'HW_GPU_API_DIRECT3D_V6_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(236,'HW_GPU_API_DIRECT3D_V7_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(237,'HW_GPU_API_DIRECT3D_V8_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(238,'HW_GPU_API_DIRECT3D_V8_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(239,'HW_GPU_API_DIRECT3D_V9_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(240,'HW_GPU_API_DIRECT3D_V9_0B',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(241,'HW_GPU_API_DIRECT3D_V9_0C',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(242,'HW_GPU_API_DIRECT3D_V9_0L',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(243,'HW_GPU_API_DIRECTX_V10',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(244,'HW_GPU_API_DIRECTX_V11',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(245,'HW_GPU_API_DIRECTX_V12',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(246,'HW_GPU_API_DXVA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(247,'HW_GPU_API_OPENCL_V1_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(248,'HW_GPU_API_OPENCL_V1_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(249,'HW_GPU_API_OPENCL_V1_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(250,'HW_GPU_API_OPENCL_V2_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(251,'HW_GPU_API_OPENCL_V2_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(252,'HW_GPU_API_OPENCL_V2_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(253,'HW_GPU_API_OPENGL_V1_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(254,'HW_GPU_API_OPENGL_V1_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(255,'HW_GPU_API_OPENGL_V1_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(256,'HW_GPU_API_OPENGL_V1_4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(257,'HW_GPU_API_OPENGL_V1_5',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(258,'HW_GPU_API_OPENGL_V2_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(259,'HW_GPU_API_OPENGL_V2_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(260,'HW_GPU_API_OPENGL_V3_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(261,'HW_GPU_API_OPENGL_V3_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(262,'HW_GPU_API_OPENGL_V3_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(263,'HW_GPU_API_OPENGL_V3_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(264,'HW_GPU_API_OPENGL_V4_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(265,'HW_GPU_API_OPENGL_V4_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(266,'HW_GPU_API_OPENGL_V4_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(267,'HW_GPU_API_OPENGL_V4_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(268,'HW_GPU_API_OPENGL_V4_4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(269,'HW_GPU_API_OPENGL_V4_5',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(270,'HW_GPU_API_VULKAN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(271,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(272,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(273,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(274,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(275,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(276,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(277,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(278,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(279,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_5',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(280,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_7',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(281,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(282,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(283,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_3',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(284,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(285,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(286,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(287,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(288,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(289,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(290,'HW_GPU_CUDA_SDK_V10_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(291,'HW_GPU_CUDA_SDK_V6_5',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(292,'HW_GPU_CUDA_SDK_V7_5',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(293,'HW_GPU_CUDA_SDK_V8_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(294,'HW_GPU_CUDA_SDK_V9_0',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(295,'HW_GPU_CUDA_SDK_V9_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(296,'HW_GPU_CUDA_SDK_V9_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(297,'HW_GPU_MAX_DISPLAY_HEADS_1',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(298,'HW_GPU_MAX_DISPLAY_HEADS_2',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(299,'HW_GPU_MAX_DISPLAY_HEADS_4',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(300,'HW_GPU_MAX_DISPLAY_HEADS_6',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(301,'HW_GPU_MAX_DISPLAY_HEADS_8',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(302,'HW_GPU_RESOLUTION_W1024H600',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(303,'HW_GPU_RESOLUTION_W1024H768',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(304,'HW_GPU_RESOLUTION_W1152H864',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(305,'HW_GPU_RESOLUTION_W1280H1024',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(306,'HW_GPU_RESOLUTION_W1280H720',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(307,'HW_GPU_RESOLUTION_W1280H768',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(308,'HW_GPU_RESOLUTION_W1280H800',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(309,'HW_GPU_RESOLUTION_W1360H768',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(310,'HW_GPU_RESOLUTION_W1366H768',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(311,'HW_GPU_RESOLUTION_W1440H900',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(312,'HW_GPU_RESOLUTION_W1600H1200',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(313,'HW_GPU_RESOLUTION_W1600H900',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(314,'HW_GPU_RESOLUTION_W1680H1050',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(315,'HW_GPU_RESOLUTION_W1920H1080',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(316,'HW_GPU_RESOLUTION_W1920H1200',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(317,'HW_GPU_RESOLUTION_W2560H1440',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(318,'HW_GPU_RESOLUTION_W2560H1600',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(319,'HW_GPU_RESOLUTION_W320H240',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(320,'HW_GPU_RESOLUTION_W3840H2160',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(321,'HW_GPU_RESOLUTION_W640H480',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(322,'HW_GPU_RESOLUTION_W7680H4320',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(323,'HW_GPU_RESOLUTION_W800H600',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(324,'HW_NIC_ACCEL_DEFLATE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(325,'HW_NIC_ACCEL_DIFFIEH',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(326,'HW_NIC_ACCEL_ECC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(327,'HW_NIC_ACCEL_IPSEC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(328,'HW_NIC_ACCEL_LZS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(329,'HW_NIC_ACCEL_RSA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(330,'HW_NIC_ACCEL_SSL',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(331,'HW_NIC_ACCEL_TLS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(332,'HW_NIC_DCB_ETS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(333,'HW_NIC_DCB_PFC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(334,'HW_NIC_DCB_QCN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(335,'HW_NIC_MULTIQUEUE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(336,'HW_NIC_OFFLOAD_FDF',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(337,'HW_NIC_OFFLOAD_GENEVE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(338,'HW_NIC_OFFLOAD_GRE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(339,'HW_NIC_OFFLOAD_GRO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(340,'HW_NIC_OFFLOAD_GSO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(341,'HW_NIC_OFFLOAD_L2CRC',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(342,'HW_NIC_OFFLOAD_LRO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(343,'HW_NIC_OFFLOAD_LSO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(344,'HW_NIC_OFFLOAD_QINQ',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(345,'HW_NIC_OFFLOAD_RDMA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(346,'HW_NIC_OFFLOAD_RX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(347,'HW_NIC_OFFLOAD_RXHASH',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(348,'HW_NIC_OFFLOAD_RXVLAN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(349,'HW_NIC_OFFLOAD_SCS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(350,'HW_NIC_OFFLOAD_SG',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(351,'HW_NIC_OFFLOAD_SWITCHDEV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(352,'HW_NIC_OFFLOAD_TCS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(353,'HW_NIC_OFFLOAD_TSO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(354,'HW_NIC_OFFLOAD_TX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(355,'HW_NIC_OFFLOAD_TXUDP',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(356,'HW_NIC_OFFLOAD_TXVLAN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(357,'HW_NIC_OFFLOAD_UCS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(358,'HW_NIC_OFFLOAD_UFO',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(359,'HW_NIC_OFFLOAD_VXLAN',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(360,'HW_NIC_PROGRAMMABLE_PIPELINE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(361,'HW_NIC_SRIOV',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(362,'HW_NIC_SRIOV_MULTIQUEUE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(363,'HW_NIC_SRIOV_QOS_RX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(364,'HW_NIC_SRIOV_QOS_TX',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(365,'HW_NIC_SRIOV_TRUSTED',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(366,'HW_NIC_VMDQ',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(367,'HW_NUMA_ROOT',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(368,'HW_NVME_BES',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(369,'HW_NVME_CES',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(370,'HW_NVME_WZS',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(371,'HW_PCI_LIVE_MIGRATABLE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(372,'HW_PCI_ONE_TIME_USE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(373,'MISC_SHARES_VIA_AGGREGATE',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(374,'OWNER_CYBORG',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(375,'OWNER_NOVA',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(376,'STORAGE_DISK_HDD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(377,'STORAGE_DISK_SSD',1.79819532818373131752e+09,1.79819532818373131752e+09);
INSERT INTO "traits" VALUES(378,'CUSTOM_FAST',1.79819532842370843886e+09,1.79819532842370843886e+09);
INSERT INTO "traits" VALUES(379,'CUSTOM_UNUSED',1.79819532855587172512e+09,1.79819532855587172512e+09);
CREATE INDEX ix_claims_created_at ON claims (created_at);
CREATE INDEX ix_claims_ended_at ON claims (ended_at);
CREATE INDEX ix_claims_expires_at ON claims (expires_at);
CREATE INDEX ix_history_consumer_uuid ON history (consumer_uuid, id);
CREATE INDEX ix_history_created_at ON history (created_at);
CREATE INDEX ix_history_global_request_id ON history (global_request_id);
CREATE INDEX ix_history_provider_uuid ON history (provider_uuid, id);
CREATE INDEX ix_history_request_id ON history (request_id);
CREATE INDEX ix_providers_parent_uuid ON providers (parent_uuid);
CREATE INDEX ix_providers_root_uuid ON providers (root_uuid);
CREATE INDEX ix_refusals_global_request_id ON refusals (global_request_id);
CREATE INDEX ix_refusals_request_id ON refusals (request_id);
CREATE INDEX ix_consumers_claim_uuid ON consumers (claim_uuid);
CREATE INDEX ix_consumers_created_at ON consumers (created_at, uuid);
CREATE INDEX ix_consumers_project_id ON consumers (project_id, user_id);
CREATE INDEX ix_inventories_class_id ON inventories (class_id);
CREATE INDEX ix_provider_traits_trait_id ON provider_traits (trait_id);
CREATE INDEX ix_allocations_provider_id ON allocations (provider_id, class_id);
COMMIT;

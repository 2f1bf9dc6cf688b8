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
INSERT INTO "allocations" VALUES('ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea',2,1,2);
INSERT INTO "allocations" VALUES('ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea',3,11,1);
INSERT INTO "allocations" VALUES('ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea',3,22,5);
INSERT INTO "allocations" VALUES('ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea',5,3,1073741824);
INSERT INTO "allocations" VALUES('cc111597-6501-44f3-a9d3-037c61b1bbde',4,1,1);
INSERT INTO "allocations" VALUES('d580d08a-d812-46e5-a0dc-8cd9abbaa8a6',4,1,1);
INSERT INTO "allocations" VALUES('d580d08a-d812-46e5-a0dc-8cd9abbaa8a6',4,2,512);
INSERT INTO "allocations" VALUES('d580d08a-d812-46e5-a0dc-8cd9abbaa8a6',5,3,10);
INSERT INTO "allocations" VALUES('c352fd3c-c7bb-4bae-985f-c4048d2fe220',4,1,3);
INSERT INTO "allocations" VALUES('5011ad80-d26d-4782-98d9-57eba9d447ae',2,1,2);
INSERT INTO "allocations" VALUES('9822f346-1f65-4dee-b3b3-227e16a5df8c',4,1,2);
INSERT INTO "allocations" VALUES('cd854fe0-941a-452c-aa4c-1ae8647efdad',2,1,1);
INSERT INTO "allocations" VALUES('cd854fe0-941a-452c-aa4c-1ae8647efdad',3,11,1);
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
INSERT INTO "claims" VALUES('82048590-3010-450f-baf7-f6296605c1b9',0,'confirmed','project','user','23f1aaa8d38d5ac07aa8f24f317839537aa80bdfe80698a4542f426494afebcb',2,'[["c352fd3c-c7bb-4bae-985f-c4048d2fe220","ae1723b4-7a94-426a-a350-4849a3b13245","Zürich-计算-🖥 ''a\\b\"",{"ae1723b4-7a94-426a-a350-4849a3b13245":{"VCPU":1,"MEMORY_MB":512},"8364033e-583a-43b1-92b8-c54edad34db0":{"DISK_GB":10}},{"":["ae1723b4-7a94-426a-a350-4849a3b13245","8364033e-583a-43b1-92b8-c54edad34db0"]},null,null],["d580d08a-d812-46e5-a0dc-8cd9abbaa8a6","ae1723b4-7a94-426a-a350-4849a3b13245","Zürich-计算-🖥 ''a\\b\"",{"ae1723b4-7a94-426a-a350-4849a3b13245":{"VCPU":1,"MEMORY_MB":512},"8364033e-583a-43b1-92b8-c54edad34db0":{"DISK_GB":10}},{"":["ae1723b4-7a94-426a-a350-4849a3b13245","8364033e-583a-43b1-92b8-c54edad34db0"]},null,null]]',NULL,1.79821068800370049479e+09,NULL);
INSERT INTO "claims" VALUES('0f931978-4db9-44d3-9a74-e18574f4b709',1,'released','project','user','5e1bbf5cc5e54fb0f7decbd79815e4e94d4bebd3f35fc029b8eb4776c00629fe',1,'[["f2028ff1-c338-4ba9-9b2d-a68941919b09","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7","cn1",{"adcb0e5b-f4ff-4154-ad03-51f1599e9132":{"VCPU":1},"4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7":{"MEMORY_MB":512},"8364033e-583a-43b1-92b8-c54edad34db0":{"DISK_GB":10}},{"":["adcb0e5b-f4ff-4154-ad03-51f1599e9132","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7","8364033e-583a-43b1-92b8-c54edad34db0"]},null,null]]',NULL,1.7982106880381295681e+09,1.79821068804654192931e+09);
INSERT INTO "claims" VALUES('d041c3a9-ff0a-41ab-a34c-4937dc3775eb',0,'moving','project','user','2e6553838bedb38cbeb00180326f6c452d75f6fb7d11235c2f062a4fa918cf65',1,'[["5011ad80-d26d-4782-98d9-57eba9d447ae","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7","cn1",{"adcb0e5b-f4ff-4154-ad03-51f1599e9132":{"VCPU":2}},{"1":["adcb0e5b-f4ff-4154-ad03-51f1599e9132"]},"9822f346-1f65-4dee-b3b3-227e16a5df8c",{"ae1723b4-7a94-426a-a350-4849a3b13245":{"VCPU":2}}]]',NULL,1.7982106880763545036e+09,NULL);
INSERT INTO "claims" VALUES('96915516-cae7-40b0-8dc8-ebb98410341a',1,'expired','project','user','b878fd9c6dd0fdccbe054d33b5f7aa1ca5926b36415ad033bc36220ce4c7a633',1,'[["090ca39e-4187-488d-b27f-c1d51065b402","ae1723b4-7a94-426a-a350-4849a3b13245","Zürich-计算-🖥 ''a\\b\"",{"ae1723b4-7a94-426a-a350-4849a3b13245":{"VCPU":1,"MEMORY_MB":512},"8364033e-583a-43b1-92b8-c54edad34db0":{"DISK_GB":10}},{"":["ae1723b4-7a94-426a-a350-4849a3b13245","8364033e-583a-43b1-92b8-c54edad34db0"]},null,null]]',NULL,1.79821068808967828751e+09,1.79821068810412240026e+09);
INSERT INTO "claims" VALUES('484eae16-e730-41c6-9b3a-5e10ce607650',0,'held','project','user','2ea9f3aac23edd65ac34dfe3360ab3021a54f99ed34e437f6c2567a4037669be',1,'[["cd854fe0-941a-452c-aa4c-1ae8647efdad","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7","cn1",{"adcb0e5b-f4ff-4154-ad03-51f1599e9132":{"VCPU":1},"1f907208-a9cc-455d-b268-6c05d5c3edf8":{"VGPU":1}},{"":["adcb0e5b-f4ff-4154-ad03-51f1599e9132"],"_GPU":["1f907208-a9cc-455d-b268-6c05d5c3edf8"]},null,null]]',4.95181074812199115749e+09,1.79821068812196350095e+09,NULL);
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
INSERT INTO "consumers" VALUES('ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea','研究','Zoë','INSTANCE',1,0,NULL,1.79821068792961859706e+09,1.79821068792961859706e+09);
INSERT INTO "consumers" VALUES('cc111597-6501-44f3-a9d3-037c61b1bbde','p','u',NULL,1,0,NULL,1.79821068795201134682e+09,1.79821068795201134682e+09);
INSERT INTO "consumers" VALUES('c352fd3c-c7bb-4bae-985f-c4048d2fe220','project','user','INSTANCE',2,1,NULL,1.79821068800370049479e+09,1.79821068802266192431e+09);
INSERT INTO "consumers" VALUES('d580d08a-d812-46e5-a0dc-8cd9abbaa8a6','project','user','INSTANCE',1,0,'82048590-3010-450f-baf7-f6296605c1b9',1.79821068800370049479e+09,1.79821068800370049479e+09);
INSERT INTO "consumers" VALUES('5011ad80-d26d-4782-98d9-57eba9d447ae','project','user','INSTANCE',2,1,'d041c3a9-ff0a-41ab-a34c-4937dc3775eb',1.79821068806470608708e+09,1.7982106880763545036e+09);
INSERT INTO "consumers" VALUES('9822f346-1f65-4dee-b3b3-227e16a5df8c','project','user','INSTANCE',1,0,'d041c3a9-ff0a-41ab-a34c-4937dc3775eb',1.7982106880763545036e+09,1.7982106880763545036e+09);
INSERT INTO "consumers" VALUES('cd854fe0-941a-452c-aa4c-1ae8647efdad','project','user','INSTANCE',1,0,'484eae16-e730-41c6-9b3a-5e10ce607650',1.79821068812196350095e+09,1.79821068812196350095e+09);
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
INSERT INTO "history" VALUES(1,1.79821068776126909258e+09,'req-11e1c522-6ec6-403e-8a6b-31ee23a1dc0f',NULL,'admin','provider.create','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',NULL,'{"before":null,"after":{"name":"cn1","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(2,1.7982106877820260524e+09,'req-8737261e-4f5c-455f-90d9-67c52b8a6921',NULL,'admin','inventories.update','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',NULL,'{"before":{},"after":{"MEMORY_MB":{"total":65536,"reserved":0,"min_unit":256,"max_unit":2147483647,"step_size":256,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(3,1.79821068779508972173e+09,'req-ae016dde-d501-4290-880e-796ab6e97d76',NULL,'admin','traits.update','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',NULL,'{"before":[],"after":["HW_CPU_X86_AVX2"]}');
INSERT INTO "history" VALUES(4,1.79821068780642962458e+09,'req-2c90fd95-ca5a-4c98-8f33-028b5bf5ad76',NULL,'admin','aggregates.update','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',NULL,'{"before":[],"after":["1ffd5317-2d11-4026-a99a-ae1adae88281"]}');
INSERT INTO "history" VALUES(5,1.79821068781326341623e+09,'req-45f15390-5334-485c-abbf-7ba858ad6660',NULL,'admin','provider.create','adcb0e5b-f4ff-4154-ad03-51f1599e9132',NULL,'{"before":null,"after":{"name":"cn1_numa0","parent_provider_uuid":"4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"}}');
INSERT INTO "history" VALUES(6,1.79821068782154345512e+09,'req-1cdcf557-4aa8-4d20-b24f-af42b9d7eed0',NULL,'admin','inventories.update','adcb0e5b-f4ff-4154-ad03-51f1599e9132',NULL,'{"before":{},"after":{"VCPU":{"total":16,"reserved":2,"min_unit":1,"max_unit":8,"step_size":1,"allocation_ratio":1.1}}}');
INSERT INTO "history" VALUES(7,1.79821068782705235479e+09,'req-a75f5329-7f02-49f2-8a9e-38dcdac15670',NULL,'admin','provider.create','1f907208-a9cc-455d-b268-6c05d5c3edf8',NULL,'{"before":null,"after":{"name":"cn1_gpu0","parent_provider_uuid":"adcb0e5b-f4ff-4154-ad03-51f1599e9132"}}');
INSERT INTO "history" VALUES(8,1.7982106878345105648e+09,'req-5f4670b4-9f98-4ae3-acdd-2ef6be5adb1f',NULL,'admin','resource_class.create',NULL,NULL,'{"before":null,"after":"CUSTOM_MAGIC"}');
INSERT INTO "history" VALUES(9,1.79821068784031081206e+09,'req-38efaeee-f977-4222-ace4-6621cb6c2c7e',NULL,'admin','inventories.update','1f907208-a9cc-455d-b268-6c05d5c3edf8',NULL,'{"before":{},"after":{"VGPU":{"total":4,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(10,1.79821068784726285937e+09,'req-52b3047a-b27d-420e-841f-82078a1c75f6',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_FAST"}');
INSERT INTO "history" VALUES(11,1.79821068785410046581e+09,'req-2ada778d-8075-4865-b776-fff5d80c0054',NULL,'admin','traits.update','1f907208-a9cc-455d-b268-6c05d5c3edf8',NULL,'{"before":[],"after":["CUSTOM_FAST"]}');
INSERT INTO "history" VALUES(12,1.79821068785908269888e+09,'req-56634243-de0a-422f-b6b7-800eb41066a4',NULL,'admin','provider.create','ae1723b4-7a94-426a-a350-4849a3b13245',NULL,'{"before":null,"after":{"name":"Zürich-计算-🖥 ''a\\b\"","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(13,1.79821068786610245701e+09,'req-4f8746ec-fc81-459c-9bd8-1d4feeeceac1',NULL,'admin','inventories.update','ae1723b4-7a94-426a-a350-4849a3b13245',NULL,'{"before":{},"after":{"VCPU":{"total":32,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"MEMORY_MB":{"total":32768,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(14,1.79821068787300729751e+09,'req-a6507124-cf83-4696-96ef-c120f29f5c57',NULL,'admin','aggregates.update','ae1723b4-7a94-426a-a350-4849a3b13245',NULL,'{"before":[],"after":["1ffd5317-2d11-4026-a99a-ae1adae88281"]}');
INSERT INTO "history" VALUES(15,1.79821068787716150283e+09,'req-5e16a3ac-71ad-403f-931e-79af8b683d52',NULL,'admin','provider.create','8364033e-583a-43b1-92b8-c54edad34db0',NULL,'{"before":null,"after":{"name":"pool","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(16,1.79821068788330602639e+09,'req-f042686c-fd85-4b8c-9049-2def865296c3',NULL,'admin','inventories.update','8364033e-583a-43b1-92b8-c54edad34db0',NULL,'{"before":{},"after":{"DISK_GB":{"total":2147483647,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(17,1.79821068788996267324e+09,'req-00b246f4-d09b-4238-b28c-4bfb7ed90e0c',NULL,'admin','traits.update','8364033e-583a-43b1-92b8-c54edad34db0',NULL,'{"before":[],"after":["MISC_SHARES_VIA_AGGREGATE"]}');
INSERT INTO "history" VALUES(18,1.79821068789668345446e+09,'req-74e8c009-c519-4567-a9bb-84a7e7bc296b',NULL,'admin','aggregates.update','8364033e-583a-43b1-92b8-c54edad34db0',NULL,'{"before":[],"after":["1ffd5317-2d11-4026-a99a-ae1adae88281"]}');
INSERT INTO "history" VALUES(19,1.79821068790097427373e+09,'req-d18f6e41-55b8-40ec-8900-e7c9dd762c47',NULL,'admin','provider.create','8548d974-7832-4056-85ed-92b830f9afbc',NULL,'{"before":null,"after":{"name":"retired","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(20,1.79821068790725135805e+09,'req-df971b25-0b4c-4ed6-9723-0e759efa089f',NULL,'admin','inventories.update','8548d974-7832-4056-85ed-92b830f9afbc',NULL,'{"before":{},"after":{"VCPU":{"total":1,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(21,1.79821068791248178482e+09,'req-8cb2c3ff-dbb3-4880-91a2-82d25eaa69a4',NULL,'admin','provider.delete','8548d974-7832-4056-85ed-92b830f9afbc',NULL,'{"before":{"name":"retired","parent_provider_uuid":null},"after":null}');
INSERT INTO "history" VALUES(22,1.79821068792384314532e+09,'req-e06a264f-184b-46cd-99f9-1c550d09670c',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_UNUSED"}');
INSERT INTO "history" VALUES(23,1.79821068792961859706e+09,'req-25ed1ff1-4452-436e-bf26-67dfec080e48',NULL,'zoe','allocations.create','adcb0e5b-f4ff-4154-ad03-51f1599e9132','ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(24,1.79821068792961859706e+09,'req-25ed1ff1-4452-436e-bf26-67dfec080e48',NULL,'zoe','allocations.create','1f907208-a9cc-455d-b268-6c05d5c3edf8','ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea','{"before":null,"after":{"resources":{"VGPU":1,"CUSTOM_MAGIC":5},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(25,1.79821068792961859706e+09,'req-25ed1ff1-4452-436e-bf26-67dfec080e48',NULL,'zoe','allocations.create','8364033e-583a-43b1-92b8-c54edad34db0','ac8f2d35-4e46-4e2c-a8fa-3a688b9fa6ea','{"before":null,"after":{"resources":{"DISK_GB":1073741824},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(26,1.79821068794422101976e+09,'req-b926b76c-343b-4620-8eca-0ef4527294ec',NULL,'admin','inventories.update','1f907208-a9cc-455d-b268-6c05d5c3edf8',NULL,'{"before":{"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}},"after":{"CUSTOM_MAGIC":{"total":3,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(27,1.79821068795201134682e+09,'req-35f92ca5-f235-4a92-b5a5-0ea981a204bf',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','cc111597-6501-44f3-a9d3-037c61b1bbde','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"p","user_id":"u","consumer_type":null}}');
INSERT INTO "history" VALUES(28,1.79821068800370049479e+09,'req-75f241f3-934b-4c65-9675-b928beb9c6cf',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"82048590-3010-450f-baf7-f6296605c1b9","state":"confirmed"}}');
INSERT INTO "history" VALUES(29,1.79821068800370049479e+09,'req-75f241f3-934b-4c65-9675-b928beb9c6cf',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','c352fd3c-c7bb-4bae-985f-c4048d2fe220','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(30,1.79821068800370049479e+09,'req-75f241f3-934b-4c65-9675-b928beb9c6cf',NULL,'admin','allocations.create','8364033e-583a-43b1-92b8-c54edad34db0','c352fd3c-c7bb-4bae-985f-c4048d2fe220','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(31,1.79821068800370049479e+09,'req-75f241f3-934b-4c65-9675-b928beb9c6cf',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','d580d08a-d812-46e5-a0dc-8cd9abbaa8a6','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(32,1.79821068800370049479e+09,'req-75f241f3-934b-4c65-9675-b928beb9c6cf',NULL,'admin','allocations.create','8364033e-583a-43b1-92b8-c54edad34db0','d580d08a-d812-46e5-a0dc-8cd9abbaa8a6','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(33,1.79821068802266192431e+09,'req-8c875f8a-5469-4b67-a28e-afa3c8b2f60f',NULL,'admin','allocations.update','ae1723b4-7a94-426a-a350-4849a3b13245','c352fd3c-c7bb-4bae-985f-c4048d2fe220','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":{"resources":{"VCPU":3},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(34,1.79821068802266192431e+09,'req-8c875f8a-5469-4b67-a28e-afa3c8b2f60f',NULL,'admin','allocations.delete','8364033e-583a-43b1-92b8-c54edad34db0','c352fd3c-c7bb-4bae-985f-c4048d2fe220','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(35,1.7982106880381295681e+09,'req-604208aa-a0d1-495b-9fd6-33be7be7e7a0',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"0f931978-4db9-44d3-9a74-e18574f4b709","state":"confirmed"}}');
INSERT INTO "history" VALUES(36,1.7982106880381295681e+09,'req-604208aa-a0d1-495b-9fd6-33be7be7e7a0',NULL,'admin','allocations.create','adcb0e5b-f4ff-4154-ad03-51f1599e9132','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(37,1.7982106880381295681e+09,'req-604208aa-a0d1-495b-9fd6-33be7be7e7a0',NULL,'admin','allocations.create','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":null,"after":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(38,1.7982106880381295681e+09,'req-604208aa-a0d1-495b-9fd6-33be7be7e7a0',NULL,'admin','allocations.create','8364033e-583a-43b1-92b8-c54edad34db0','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(39,1.79821068804654192931e+09,'req-fe5d7f8b-faa7-41b6-9fac-4163694cecc6',NULL,'admin','allocations.delete','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(40,1.79821068804654192931e+09,'req-fe5d7f8b-faa7-41b6-9fac-4163694cecc6',NULL,'admin','allocations.delete','adcb0e5b-f4ff-4154-ad03-51f1599e9132','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(41,1.79821068804654192931e+09,'req-fe5d7f8b-faa7-41b6-9fac-4163694cecc6',NULL,'admin','allocations.delete','8364033e-583a-43b1-92b8-c54edad34db0','f2028ff1-c338-4ba9-9b2d-a68941919b09','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(42,1.79821068804654192931e+09,'req-fe5d7f8b-faa7-41b6-9fac-4163694cecc6',NULL,'admin','claims.release',NULL,NULL,'{"before":{"claim":"0f931978-4db9-44d3-9a74-e18574f4b709","state":"confirmed"},"after":{"claim":"0f931978-4db9-44d3-9a74-e18574f4b709","state":"released"}}');
INSERT INTO "history" VALUES(43,1.79821068806470608708e+09,'req-271a0a04-212a-4d39-9c8c-c272e8446bdc',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','5011ad80-d26d-4782-98d9-57eba9d447ae','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(44,1.7982106880763545036e+09,'req-e79734d7-b996-4148-bee3-75762b4f8b1d',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"d041c3a9-ff0a-41ab-a34c-4937dc3775eb","state":"moving"}}');
INSERT INTO "history" VALUES(45,1.7982106880763545036e+09,'req-e79734d7-b996-4148-bee3-75762b4f8b1d',NULL,'admin','allocations.delete','ae1723b4-7a94-426a-a350-4849a3b13245','5011ad80-d26d-4782-98d9-57eba9d447ae','{"before":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(46,1.7982106880763545036e+09,'req-e79734d7-b996-4148-bee3-75762b4f8b1d',NULL,'admin','allocations.create','adcb0e5b-f4ff-4154-ad03-51f1599e9132','5011ad80-d26d-4782-98d9-57eba9d447ae','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(47,1.7982106880763545036e+09,'req-e79734d7-b996-4148-bee3-75762b4f8b1d',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','9822f346-1f65-4dee-b3b3-227e16a5df8c','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(48,1.79821068808967828751e+09,'req-41bd559a-63cf-4f49-9358-7e81858435da',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"96915516-cae7-40b0-8dc8-ebb98410341a","state":"held"}}');
INSERT INTO "history" VALUES(49,1.79821068808967828751e+09,'req-41bd559a-63cf-4f49-9358-7e81858435da',NULL,'admin','allocations.create','ae1723b4-7a94-426a-a350-4849a3b13245','090ca39e-4187-488d-b27f-c1d51065b402','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(50,1.79821068808967828751e+09,'req-41bd559a-63cf-4f49-9358-7e81858435da',NULL,'admin','allocations.create','8364033e-583a-43b1-92b8-c54edad34db0','090ca39e-4187-488d-b27f-c1d51065b402','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(51,1.79821068810412240026e+09,NULL,NULL,NULL,'allocations.delete','ae1723b4-7a94-426a-a350-4849a3b13245','090ca39e-4187-488d-b27f-c1d51065b402','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(52,1.79821068810412240026e+09,NULL,NULL,NULL,'allocations.delete','8364033e-583a-43b1-92b8-c54edad34db0','090ca39e-4187-488d-b27f-c1d51065b402','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(53,1.79821068810412240026e+09,NULL,NULL,NULL,'claims.expire',NULL,NULL,'{"before":{"claim":"96915516-cae7-40b0-8dc8-ebb98410341a","state":"held"},"after":{"claim":"96915516-cae7-40b0-8dc8-ebb98410341a","state":"expired"}}');
INSERT INTO "history" VALUES(54,1.79821068812196350095e+09,'req-f738945e-78b8-4687-9c0d-704768e7bc9d',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"484eae16-e730-41c6-9b3a-5e10ce607650","state":"held"}}');
INSERT INTO "history" VALUES(55,1.79821068812196350095e+09,'req-f738945e-78b8-4687-9c0d-704768e7bc9d',NULL,'admin','allocations.create','adcb0e5b-f4ff-4154-ad03-51f1599e9132','cd854fe0-941a-452c-aa4c-1ae8647efdad','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(56,1.79821068812196350095e+09,'req-f738945e-78b8-4687-9c0d-704768e7bc9d',NULL,'admin','allocations.create','1f907208-a9cc-455d-b268-6c05d5c3edf8','cd854fe0-941a-452c-aa4c-1ae8647efdad','{"before":null,"after":{"resources":{"VGPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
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
INSERT INTO "inventories" VALUES(1,2,65536,0,256,2147483647,256,1.0,0,1.7982106877820260524e+09,1.7982106877820260524e+09);
INSERT INTO "inventories" VALUES(2,1,16,2,1,8,1,1.1,5,1.79821068782154345512e+09,1.79821068782154345512e+09);
INSERT INTO "inventories" VALUES(3,11,4,0,1,2147483647,1,1.0,2,1.79821068784031081206e+09,1.79821068794422101976e+09);
INSERT INTO "inventories" VALUES(3,22,3,0,1,2147483647,1,1.0,5,1.79821068784031081206e+09,1.79821068794422101976e+09);
INSERT INTO "inventories" VALUES(4,1,32,0,1,2147483647,1,1.0,7,1.79821068786610245701e+09,1.79821068786610245701e+09);
INSERT INTO "inventories" VALUES(4,2,32768,0,1,2147483647,1,1.0,512,1.79821068786610245701e+09,1.79821068786610245701e+09);
INSERT INTO "inventories" VALUES(5,3,2147483647,0,1,2147483647,1,1.0,1073741834,1.79821068788330602639e+09,1.79821068788330602639e+09);
CREATE TABLE journal (
	position INTEGER NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	changes TEXT NOT NULL,
	CONSTRAINT pk_journal PRIMARY KEY (position)
);
INSERT INTO "journal" VALUES(37,'bb8549e941964be4','65c557510b760da5','[{},["1f907208-a9cc-455d-b268-6c05d5c3edf8"],false,false]');
INSERT INTO "journal" VALUES(38,'effd71bae113fefd','46c1b4882cccb2a1','[{},["adcb0e5b-f4ff-4154-ad03-51f1599e9132","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(39,'29a993874180d033','e7dd881bf9d9fbea','[{},[],true,false]');
INSERT INTO "journal" VALUES(40,'c704995ef4f282b4','c8f0fa158ceb3d17','[{},["1f907208-a9cc-455d-b268-6c05d5c3edf8","adcb0e5b-f4ff-4154-ad03-51f1599e9132","4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(41,'91fee14ae1d47e06','a96e86b387ddce94','[{},["4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(43,'1fd92c11983fac0b','abdbad1749606787','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[7,6,1798210688.064706,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(44,'31a0efa7bb34207d','6ce7ded5f39cdc54','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[10,8,1798210688.0896783,{"VCPU":7,"MEMORY_MB":512}],"8364033e-583a-43b1-92b8-c54edad34db0":[11,7,1798210688.0896783,{"DISK_GB":1073741834}]},[],false,false]');
INSERT INTO "journal" VALUES(46,'4fc30af84b1585f6','ce840a677e318341','[{},["8548d974-7832-4056-85ed-92b830f9afbc"],false,false]');
INSERT INTO "journal" VALUES(47,'ab9e42392c053e78','6f33618538e976bc','[{},["4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(48,'9939cae9e565f9b5','10548bbd3ec214c9','[{},["8364033e-583a-43b1-92b8-c54edad34db0"],false,false]');
INSERT INTO "journal" VALUES(49,'e2c7e493ba533c2a','11d3459423d078ac','[{},[],true,false]');
INSERT INTO "journal" VALUES(50,'b777b1eb9e03dc6d','f2f90729d7a66edd','[{},[],true,false]');
INSERT INTO "journal" VALUES(51,'14453af2a167f9f4','13ad3e414dd6c6f4','[{},["ae1723b4-7a94-426a-a350-4849a3b13245"],false,false]');
INSERT INTO "journal" VALUES(53,'9412b34b66f45d11','1597bb1aee04ed4c','[{"1f907208-a9cc-455d-b268-6c05d5c3edf8":[6,5,1798210688.1219635,{"VGPU":2,"CUSTOM_MAGIC":5}],"adcb0e5b-f4ff-4154-ad03-51f1599e9132":[8,5,1798210688.1219635,{"VCPU":5}]},[],false,false]');
INSERT INTO "journal" VALUES(54,'6acd217ae30d4f85','96490027e955c2fd','[{},["1f907208-a9cc-455d-b268-6c05d5c3edf8"],false,false]');
INSERT INTO "journal" VALUES(55,'06fb2546612e7797','3743538bedaa3819','[{},["ae1723b4-7a94-426a-a350-4849a3b13245"],false,false]');
INSERT INTO "journal" VALUES(56,'2b77a6741feca0c7','783ceeb980bc9704','[{},["4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(57,'9cea2baaec6d5ee8','7941de6fd97a5e20','[{},["8364033e-583a-43b1-92b8-c54edad34db0"],false,false]');
INSERT INTO "journal" VALUES(58,'132a8d3cd0d4e471','7ad18c1ad27a0c3a','[{},["8364033e-583a-43b1-92b8-c54edad34db0"],false,false]');
INSERT INTO "journal" VALUES(61,'6d776cf0f67a2488','9dea03c8a29850b1','[{},["adcb0e5b-f4ff-4154-ad03-51f1599e9132"],false,false]');
INSERT INTO "journal" VALUES(62,'99c49973120364ab','fe2de0984e187b17','[{"adcb0e5b-f4ff-4154-ad03-51f1599e9132":[5,3,1798210688.0381296,{"VCPU":3}],"4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7":[7,4,1798210688.0381296,{"MEMORY_MB":512}],"8364033e-583a-43b1-92b8-c54edad34db0":[8,6,1798210688.0381296,{"DISK_GB":1073741844}]},[],false,false]');
INSERT INTO "journal" VALUES(63,'81828ffaf9ddb31f','5fa4095132e4a443','[{},["4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7"],false,false]');
INSERT INTO "journal" VALUES(70,'46c1b4882cccb2a1','e6f42e16243566ed','[{},["1f907208-a9cc-455d-b268-6c05d5c3edf8"],false,false]');
INSERT INTO "journal" VALUES(71,'e7dd881bf9d9fbea','679a1501381d30ae','[{},["8364033e-583a-43b1-92b8-c54edad34db0"],false,false]');
INSERT INTO "journal" VALUES(72,'c8f0fa158ceb3d17','c8c2af814d3661ec','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[6,5,1798210688.022662,{"VCPU":5,"MEMORY_MB":512}],"8364033e-583a-43b1-92b8-c54edad34db0":[7,5,1798210688.0037005,{"DISK_GB":1073741834}]},[],false,false]');
INSERT INTO "journal" VALUES(79,'6f33618538e976bc','4fc9d67e3c850ef9','[{},["ae1723b4-7a94-426a-a350-4849a3b13245"],false,false]');
INSERT INTO "journal" VALUES(80,'10548bbd3ec214c9','d0dd884d86772921','[{"adcb0e5b-f4ff-4154-ad03-51f1599e9132":[6,3,1798210688.0381296,{"VCPU":2}],"4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7":[8,4,1798210688.0381296,{"MEMORY_MB":0}],"8364033e-583a-43b1-92b8-c54edad34db0":[9,6,1798210688.0381296,{"DISK_GB":1073741834}]},[],false,false]');
INSERT INTO "journal" VALUES(83,'13ad3e414dd6c6f4','d3efe3fc149c04b1','[{},["8548d974-7832-4056-85ed-92b830f9afbc"],false,false]');
INSERT INTO "journal" VALUES(86,'96490027e955c2fd','36cffa3cff3da2f6','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[4,3,1798210687.9520113,{"VCPU":1,"MEMORY_MB":0}]},[],false,false]');
INSERT INTO "journal" VALUES(88,'783ceeb980bc9704','980d1e5759de893b','[{},[],true,false]');
INSERT INTO "journal" VALUES(93,'9dea03c8a29850b1','3d87baa3f8c7aba3','[{},["8548d974-7832-4056-85ed-92b830f9afbc"],false,false]');
INSERT INTO "journal" VALUES(94,'fe2de0984e187b17','fe434281a10f76f0','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[9,8,1798210688.0896783,{"VCPU":8,"MEMORY_MB":1024}],"8364033e-583a-43b1-92b8-c54edad34db0":[10,7,1798210688.0896783,{"DISK_GB":1073741844}]},[],false,false]');
INSERT INTO "journal" VALUES(102,'e6f42e16243566ed','4627570b5a7bd92b','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[5,4,1798210688.0037005,{"VCPU":3,"MEMORY_MB":1024}],"8364033e-583a-43b1-92b8-c54edad34db0":[6,5,1798210688.0037005,{"DISK_GB":1073741844}]},[],false,false]');
INSERT INTO "journal" VALUES(103,'679a1501381d30ae','27bcbf65f1b5563c','[{"1f907208-a9cc-455d-b268-6c05d5c3edf8":[4,3,1798210687.9296186,{"VGPU":1,"CUSTOM_MAGIC":5}],"adcb0e5b-f4ff-4154-ad03-51f1599e9132":[4,2,1798210687.9296186,{"VCPU":2}],"8364033e-583a-43b1-92b8-c54edad34db0":[5,4,1798210687.9296186,{"DISK_GB":1073741824}]},[],false,false]');
INSERT INTO "journal" VALUES(118,'36cffa3cff3da2f6','d6ccfdf51515fc67','[{"ae1723b4-7a94-426a-a350-4849a3b13245":[8,7,1798210688.0763545,{"VCPU":7,"MEMORY_MB":512}],"adcb0e5b-f4ff-4154-ad03-51f1599e9132":[7,4,1798210688.0763545,{"VCPU":4}]},[],false,false]');
CREATE TABLE lanes (
	id INTEGER NOT NULL,
	seq BIGINT NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES(0,0,'','2f98eb8c94616a4b');
INSERT INTO "lanes" VALUES(1,0,'','6a3fe66289732b83');
INSERT INTO "lanes" VALUES(2,0,'','472903704fc85461');
INSERT INTO "lanes" VALUES(3,0,'','28967c5629e4ac8d');
INSERT INTO "lanes" VALUES(4,0,'','e525939ad41e2bc9');
INSERT INTO "lanes" VALUES(5,1,'bb8549e941964be4','65c557510b760da5');
INSERT INTO "lanes" VALUES(6,3,'e6f42e16243566ed','4627570b5a7bd92b');
INSERT INTO "lanes" VALUES(7,3,'679a1501381d30ae','27bcbf65f1b5563c');
INSERT INTO "lanes" VALUES(8,2,'c8f0fa158ceb3d17','c8c2af814d3661ec');
INSERT INTO "lanes" VALUES(9,1,'91fee14ae1d47e06','a96e86b387ddce94');
INSERT INTO "lanes" VALUES(10,0,'','9e8607af5b7b0a90');
INSERT INTO "lanes" VALUES(11,1,'1fd92c11983fac0b','abdbad1749606787');
INSERT INTO "lanes" VALUES(12,1,'31a0efa7bb34207d','6ce7ded5f39cdc54');
INSERT INTO "lanes" VALUES(13,0,'','cd3a0f557e289bbd');
INSERT INTO "lanes" VALUES(14,1,'4fc30af84b1585f6','ce840a677e318341');
INSERT INTO "lanes" VALUES(15,2,'6f33618538e976bc','4fc9d67e3c850ef9');
INSERT INTO "lanes" VALUES(16,2,'10548bbd3ec214c9','d0dd884d86772921');
INSERT INTO "lanes" VALUES(17,1,'e2c7e493ba533c2a','11d3459423d078ac');
INSERT INTO "lanes" VALUES(18,1,'b777b1eb9e03dc6d','f2f90729d7a66edd');
INSERT INTO "lanes" VALUES(19,2,'13ad3e414dd6c6f4','d3efe3fc149c04b1');
INSERT INTO "lanes" VALUES(20,0,'','1ca907971ee84b71');
INSERT INTO "lanes" VALUES(21,1,'9412b34b66f45d11','1597bb1aee04ed4c');
INSERT INTO "lanes" VALUES(22,3,'36cffa3cff3da2f6','d6ccfdf51515fc67');
INSERT INTO "lanes" VALUES(23,1,'06fb2546612e7797','3743538bedaa3819');
INSERT INTO "lanes" VALUES(24,2,'783ceeb980bc9704','980d1e5759de893b');
INSERT INTO "lanes" VALUES(25,1,'9cea2baaec6d5ee8','7941de6fd97a5e20');
INSERT INTO "lanes" VALUES(26,1,'132a8d3cd0d4e471','7ad18c1ad27a0c3a');
INSERT INTO "lanes" VALUES(27,0,'','5df856243f7686f7');
INSERT INTO "lanes" VALUES(28,0,'','9820d9a8b2934753');
INSERT INTO "lanes" VALUES(29,2,'9dea03c8a29850b1','3d87baa3f8c7aba3');
INSERT INTO "lanes" VALUES(30,2,'fe2de0984e187b17','fe434281a10f76f0');
INSERT INTO "lanes" VALUES(31,1,'81828ffaf9ddb31f','5fa4095132e4a443');
CREATE TABLE provider_aggregates (
	provider_id INTEGER NOT NULL,
	aggregate_uuid VARCHAR(36) NOT NULL,
	CONSTRAINT pk_provider_aggregates PRIMARY KEY (provider_id, aggregate_uuid),
	CONSTRAINT fk_provider_aggregates_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id)
);
INSERT INTO "provider_aggregates" VALUES(1,'1ffd5317-2d11-4026-a99a-ae1adae88281');
INSERT INTO "provider_aggregates" VALUES(4,'1ffd5317-2d11-4026-a99a-ae1adae88281');
INSERT INTO "provider_aggregates" VALUES(5,'1ffd5317-2d11-4026-a99a-ae1adae88281');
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
INSERT INTO "providers" VALUES(1,'4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7','cn1',NULL,'4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',4,8,1.79821068776126909258e+09,1.7982106880381295681e+09);
INSERT INTO "providers" VALUES(2,'adcb0e5b-f4ff-4154-ad03-51f1599e9132','cn1_numa0','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',5,8,1.79821068781326341623e+09,1.79821068812196350095e+09);
INSERT INTO "providers" VALUES(3,'1f907208-a9cc-455d-b268-6c05d5c3edf8','cn1_gpu0','adcb0e5b-f4ff-4154-ad03-51f1599e9132','4afcb1f1-51f5-4fca-a2a0-10cb54b21ec7',5,6,1.79821068782705235479e+09,1.79821068812196350095e+09);
INSERT INTO "providers" VALUES(4,'ae1723b4-7a94-426a-a350-4849a3b13245','Zürich-计算-🖥 ''a\b"',NULL,'ae1723b4-7a94-426a-a350-4849a3b13245',8,10,1.79821068785908269888e+09,1.79821068808967828751e+09);
INSERT INTO "providers" VALUES(5,'8364033e-583a-43b1-92b8-c54edad34db0','pool',NULL,'8364033e-583a-43b1-92b8-c54edad34db0',7,11,1.79821068787716150283e+09,1.79821068808967828751e+09);
CREATE TABLE refusals (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40) NOT NULL,
	global_request_id VARCHAR(40),
	detail TEXT NOT NULL,
	CONSTRAINT pk_refusals PRIMARY KEY (id)
);
INSERT INTO "refusals" VALUES(1,1.7982106881391460895e+09,'req-944c2e43-ea33-4cc9-899b-e7a0be2d5c96','req-44c6eaed-970c-4f2e-a2a3-f86b06576e8c','{"query":"resources=VGPU:4","summary":"0 of 2 hosts fit: 1 has no VGPU, 1 has too little free VGPU","reasons":[{"code":"no_inventory","group":"","subject":"VGPU","hosts":1,"message":"has no VGPU"},{"code":"insufficient_capacity","group":"","subject":"VGPU","hosts":1,"message":"has too little free VGPU"}]}');
CREATE TABLE resource_classes (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_resource_classes PRIMARY KEY (id),
	CONSTRAINT uq_resource_classes_name UNIQUE (name)
);
INSERT INTO "resource_classes" VALUES(1,'VCPU',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(2,'MEMORY_MB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(3,'DISK_GB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(4,'PCI_DEVICE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(5,'SRIOV_NET_VF',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(6,'NUMA_SOCKET',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(7,'NUMA_CORE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(8,'NUMA_THREAD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(9,'NUMA_MEMORY_MB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(10,'IPV4_ADDRESS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(11,'VGPU',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(12,'VGPU_DISPLAY_HEAD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(13,'NET_BW_EGR_KILOBIT_PER_SEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(14,'NET_BW_IGR_KILOBIT_PER_SEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(15,'PCPU',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(16,'MEM_ENCRYPTION_CONTEXT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(17,'FPGA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(18,'PGPU',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(19,'NET_PACKET_RATE_KILOPACKET_PER_SEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(20,'NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(21,'NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "resource_classes" VALUES(22,'CUSTOM_MAGIC',1.7982106878345105648e+09,1.7982106878345105648e+09);
CREATE TABLE traits (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_traits PRIMARY KEY (id),
	CONSTRAINT uq_traits_name UNIQUE (name)
);
INSERT INTO "traits" VALUES(1,'COMPUTE_ACCELERATORS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(2,'COMPUTE_ADDRESS_SPACE_EMULATED',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(3,'COMPUTE_ADDRESS_SPACE_PASSTHROUGH',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(4,'COMPUTE_ARCH_AARCH64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(5,'COMPUTE_ARCH_MIPSEL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(6,'COMPUTE_ARCH_PPC64LE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(7,'COMPUTE_ARCH_RISCV64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(8,'COMPUTE_ARCH_S390X',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(9,'COMPUTE_ARCH_X86_64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(10,'COMPUTE_CONFIG_DRIVE_REGENERATION',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(11,'COMPUTE_DEVICE_TAGGING',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(12,'COMPUTE_EPHEMERAL_ENCRYPTION',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(13,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(14,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKSV2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(15,'COMPUTE_EPHEMERAL_ENCRYPTION_PLAIN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(16,'COMPUTE_FIRMWARE_BIOS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(17,'COMPUTE_FIRMWARE_UEFI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(18,'COMPUTE_GRAPHICS_MODEL_BOCHS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(19,'COMPUTE_GRAPHICS_MODEL_CIRRUS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(20,'COMPUTE_GRAPHICS_MODEL_GOP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(21,'COMPUTE_GRAPHICS_MODEL_NONE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(22,'COMPUTE_GRAPHICS_MODEL_QXL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(23,'COMPUTE_GRAPHICS_MODEL_VGA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(24,'COMPUTE_GRAPHICS_MODEL_VIRTIO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(25,'COMPUTE_GRAPHICS_MODEL_VMVGA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(26,'COMPUTE_GRAPHICS_MODEL_XEN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(27,'COMPUTE_IMAGE_TYPE_AKI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(28,'COMPUTE_IMAGE_TYPE_AMI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(29,'COMPUTE_IMAGE_TYPE_ARI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(30,'COMPUTE_IMAGE_TYPE_ISO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(31,'COMPUTE_IMAGE_TYPE_PLOOP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(32,'COMPUTE_IMAGE_TYPE_QCOW2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(33,'COMPUTE_IMAGE_TYPE_RAW',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(34,'COMPUTE_IMAGE_TYPE_VDI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(35,'COMPUTE_IMAGE_TYPE_VHD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(36,'COMPUTE_IMAGE_TYPE_VHDX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(37,'COMPUTE_IMAGE_TYPE_VMDK',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(38,'COMPUTE_MANAGED_PCI_DEVICE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(39,'COMPUTE_MEM_BACKING_FILE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(40,'COMPUTE_MIGRATE_AUTO_CONVERGE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(41,'COMPUTE_MIGRATE_POST_COPY',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(42,'COMPUTE_NET_ATTACH_INTERFACE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(43,'COMPUTE_NET_ATTACH_INTERFACE_WITH_TAG',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(44,'COMPUTE_NET_VIF_MODEL_E1000',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(45,'COMPUTE_NET_VIF_MODEL_E1000E',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(46,'COMPUTE_NET_VIF_MODEL_IGB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(47,'COMPUTE_NET_VIF_MODEL_LAN9118',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(48,'COMPUTE_NET_VIF_MODEL_NE2K_PCI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(49,'COMPUTE_NET_VIF_MODEL_NETFRONT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(50,'COMPUTE_NET_VIF_MODEL_PCNET',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(51,'COMPUTE_NET_VIF_MODEL_RTL8139',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(52,'COMPUTE_NET_VIF_MODEL_SPAPR_VLAN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(53,'COMPUTE_NET_VIF_MODEL_SRIOV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(54,'COMPUTE_NET_VIF_MODEL_VIRTIO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(55,'COMPUTE_NET_VIF_MODEL_VMXNET',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(56,'COMPUTE_NET_VIF_MODEL_VMXNET3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(57,'COMPUTE_NET_VIRTIO_PACKED',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(58,'COMPUTE_NODE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(59,'COMPUTE_REMOTE_MANAGED_PORTS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(60,'COMPUTE_RESCUE_BFV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(61,'COMPUTE_SAME_HOST_COLD_MIGRATE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(62,'COMPUTE_SECURITY_STATELESS_FIRMWARE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(63,'COMPUTE_SECURITY_TPM_1_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(64,'COMPUTE_SECURITY_TPM_2_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(65,'COMPUTE_SECURITY_TPM_CRB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(66,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_DEPLOYMENT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(67,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_HOST',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(68,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(69,'COMPUTE_SECURITY_TPM_TIS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(70,'COMPUTE_SECURITY_UEFI_SECURE_BOOT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(71,'COMPUTE_SHARE_LOCAL_FS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(72,'COMPUTE_SOCKET_PCI_NUMA_AFFINITY',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(73,'COMPUTE_SOUND_MODEL_AC97',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(74,'COMPUTE_SOUND_MODEL_ES1370',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(75,'COMPUTE_SOUND_MODEL_ICH6',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(76,'COMPUTE_SOUND_MODEL_ICH9',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(77,'COMPUTE_SOUND_MODEL_PCSPK',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(78,'COMPUTE_SOUND_MODEL_SB16',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(79,'COMPUTE_SOUND_MODEL_USB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(80,'COMPUTE_SOUND_MODEL_VIRTIO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(81,'COMPUTE_STATUS_DISABLED',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(82,'COMPUTE_STORAGE_BUS_FDC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(83,'COMPUTE_STORAGE_BUS_IDE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(84,'COMPUTE_STORAGE_BUS_LXC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(85,'COMPUTE_STORAGE_BUS_SATA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(86,'COMPUTE_STORAGE_BUS_SCSI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(87,'COMPUTE_STORAGE_BUS_UML',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(88,'COMPUTE_STORAGE_BUS_USB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(89,'COMPUTE_STORAGE_BUS_VIRTIO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(90,'COMPUTE_STORAGE_BUS_XEN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(91,'COMPUTE_STORAGE_VIRTIO_FS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(92,'COMPUTE_TRUSTED_CERTS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(93,'COMPUTE_USB_MODEL_NEC_XHCI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(94,'COMPUTE_USB_MODEL_QEMU_XHCI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(95,'COMPUTE_VIOMMU_MODEL_AUTO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(96,'COMPUTE_VIOMMU_MODEL_INTEL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(97,'COMPUTE_VIOMMU_MODEL_SMMUV3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(98,'COMPUTE_VIOMMU_MODEL_VIRTIO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(99,'COMPUTE_VOLUME_ATTACH',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(100,'COMPUTE_VOLUME_ATTACH_WITH_TAG',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(101,'COMPUTE_VOLUME_EXTEND',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(102,'COMPUTE_VOLUME_MULTI_ATTACH',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(103,'HW_ARCH_AARCH64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(104,'HW_ARCH_ALPHA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(105,'HW_ARCH_ARMV6',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(106,'HW_ARCH_ARMV7',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(107,'HW_ARCH_ARMV7B',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(108,'HW_ARCH_CRIS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(109,'HW_ARCH_I686',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(110,'HW_ARCH_IA64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(111,'HW_ARCH_LM32',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(112,'HW_ARCH_M68K',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(113,'HW_ARCH_MICROBLAZE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(114,'HW_ARCH_MICROBLAZEEL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(115,'HW_ARCH_MIPS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(116,'HW_ARCH_MIPS64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(117,'HW_ARCH_MIPS64EL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(118,'HW_ARCH_MIPSEL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(119,'HW_ARCH_OPENRISC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(120,'HW_ARCH_PARISC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(121,'HW_ARCH_PARISC64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(122,'HW_ARCH_PPC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(123,'HW_ARCH_PPC64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(124,'HW_ARCH_PPC64LE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(125,'HW_ARCH_PPCEMB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(126,'HW_ARCH_PPCLE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(127,'HW_ARCH_S390',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(128,'HW_ARCH_S390X',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(129,'HW_ARCH_SH4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(130,'HW_ARCH_SH4EB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(131,'HW_ARCH_SPARC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(132,'HW_ARCH_SPARC64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(133,'HW_ARCH_UNICORE32',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(134,'HW_ARCH_X86_64',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(135,'HW_ARCH_XTENSA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(136,'HW_ARCH_XTENSAEB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(137,'HW_CPU_AARCH64_AES',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(138,'HW_CPU_AARCH64_ASIMD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(139,'HW_CPU_AARCH64_ASIMDDP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(140,'HW_CPU_AARCH64_ASIMDHP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(141,'HW_CPU_AARCH64_ASIMDRDM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(142,'HW_CPU_AARCH64_ATOMICS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(143,'HW_CPU_AARCH64_CPUID',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(144,'HW_CPU_AARCH64_CRC32',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(145,'HW_CPU_AARCH64_DCPOP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(146,'HW_CPU_AARCH64_EVTSTRM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(147,'HW_CPU_AARCH64_FCMA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(148,'HW_CPU_AARCH64_FP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(149,'HW_CPU_AARCH64_FPHP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(150,'HW_CPU_AARCH64_JSCVT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(151,'HW_CPU_AARCH64_LRCPC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(152,'HW_CPU_AARCH64_PMULL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(153,'HW_CPU_AARCH64_SHA1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(154,'HW_CPU_AARCH64_SHA2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(155,'HW_CPU_AARCH64_SHA3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(156,'HW_CPU_AARCH64_SHA512',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(157,'HW_CPU_AARCH64_SM3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(158,'HW_CPU_AARCH64_SM4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(159,'HW_CPU_AARCH64_SVE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(160,'HW_CPU_AMD_SEV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(161,'HW_CPU_HYPERTHREADING',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(162,'HW_CPU_PPC64LE_POWER8',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(163,'HW_CPU_PPC64LE_POWER9',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(164,'HW_CPU_X86_3DNOW',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(165,'HW_CPU_X86_ABM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(166,'HW_CPU_X86_AESNI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(167,'HW_CPU_X86_AMD_IBPB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(168,'HW_CPU_X86_AMD_NO_SSB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(169,'HW_CPU_X86_AMD_SEV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(170,'HW_CPU_X86_AMD_SEV_ES',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(171,'HW_CPU_X86_AMD_SEV_SNP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(172,'HW_CPU_X86_AMD_SSBD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(173,'HW_CPU_X86_AMD_SVM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(174,'HW_CPU_X86_AMD_VIRT_SSBD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(175,'HW_CPU_X86_AMXBF16',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(176,'HW_CPU_X86_AMXINT8',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(177,'HW_CPU_X86_AMXTILE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(178,'HW_CPU_X86_ASF',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(179,'HW_CPU_X86_AVX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(180,'HW_CPU_X86_AVX2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(181,'HW_CPU_X86_AVX512BITALG',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(182,'HW_CPU_X86_AVX512BW',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(183,'HW_CPU_X86_AVX512CD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(184,'HW_CPU_X86_AVX512DQ',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(185,'HW_CPU_X86_AVX512ER',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(186,'HW_CPU_X86_AVX512F',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(187,'HW_CPU_X86_AVX512GFNI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(188,'HW_CPU_X86_AVX512IFMA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(189,'HW_CPU_X86_AVX512PF',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(190,'HW_CPU_X86_AVX512VAES',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(191,'HW_CPU_X86_AVX512VBMI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(192,'HW_CPU_X86_AVX512VBMI2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(193,'HW_CPU_X86_AVX512VL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(194,'HW_CPU_X86_AVX512VNNI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(195,'HW_CPU_X86_AVX512VPCLMULQDQ',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(196,'HW_CPU_X86_AVX512VPOPCNTDQ',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(197,'HW_CPU_X86_BMI',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(198,'HW_CPU_X86_BMI2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(199,'HW_CPU_X86_CLMUL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(200,'HW_CPU_X86_F16C',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(201,'HW_CPU_X86_FMA3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(202,'HW_CPU_X86_FMA4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(203,'HW_CPU_X86_INTEL_MD_CLEAR',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(204,'HW_CPU_X86_INTEL_PCID',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(205,'HW_CPU_X86_INTEL_SPEC_CTRL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(206,'HW_CPU_X86_INTEL_SSBD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(207,'HW_CPU_X86_INTEL_TDX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(208,'HW_CPU_X86_INTEL_VMX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(209,'HW_CPU_X86_MMX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(210,'HW_CPU_X86_MPX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(211,'HW_CPU_X86_PDPE1GB',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(212,'HW_CPU_X86_SGX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(213,'HW_CPU_X86_SHA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(214,'HW_CPU_X86_SSE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(215,'HW_CPU_X86_SSE2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(216,'HW_CPU_X86_SSE3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(217,'HW_CPU_X86_SSE41',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(218,'HW_CPU_X86_SSE42',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(219,'HW_CPU_X86_SSE4A',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(220,'HW_CPU_X86_SSSE3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(221,'HW_CPU_X86_STIBP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(222,'HW_CPU_X86_SVM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(223,'HW_CPU_X86_TBM',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(224,'HW_CPU_X86_TSX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(225,'HW_CPU_X86_VMX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(226,'HW_CPU_X86_XOP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(227,'HW_GPU_API_DIRECT2D',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(228,'HW_GPU_API_DIRECT3D_V10_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(229,'HW_GPU_API_DIRECT3D_V10_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(230,'HW_GPU_API_DIRECT3D_V11_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(231,'HW_GPU_API_DIRECT3D_V11_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(232,'HW_GPU_API_DIRECT3D_V11_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(233,'HW_GPU_API_DIRECT3D_V11_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(234,'HW_GPU_API_DIRECT3D_V12_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(235,'HW_GPU_API_DIRECT3D_V6_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(236,'HW_GPU_API_DIRECT3D_V7_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(237,'HW_GPU_API_DIRECT3D_V8_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(238,'HW_GPU_API_DIRECT3D_V8_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(239,'HW_GPU_API_DIRECT3D_V9_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(240,'HW_GPU_API_DIRECT3D_V9_0B',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(241,'HW_GPU_API_DIRECT3D_V9_0C',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(242,'HW_GPU_API_DIRECT3D_V9_0L',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(243,'HW_GPU_API_DIRECTX_V10',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(244,'HW_GPU_API_DIRECTX_V11',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(245,'HW_GPU_API_DIRECTX_V12',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(246,'HW_GPU_API_DXVA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(247,'HW_GPU_API_OPENCL_V1_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(248,'HW_GPU_API_OPENCL_V1_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(249,'HW_GPU_API_OPENCL_V1_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(250,'HW_GPU_API_OPENCL_V2_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(251,'HW_GPU_API_OPENCL_V2_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(252,'HW_GPU_API_OPENCL_V2_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(253,'HW_GPU_API_OPENGL_V1_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(254,'HW_GPU_API_OPENGL_V1_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(255,'HW_GPU_API_OPENGL_V1_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(256,'HW_GPU_API_OPENGL_V1_4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(257,'HW_GPU_API_OPENGL_V1_5',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(258,'HW_GPU_API_OPENGL_V2_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(259,'HW_GPU_API_OPENGL_V2_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(260,'HW_GPU_API_OPENGL_V3_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(261,'HW_GPU_API_OPENGL_V3_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(262,'HW_GPU_API_OPENGL_V3_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(263,'HW_GPU_API_OPENGL_V3_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(264,'HW_GPU_API_OPENGL_V4_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(265,'HW_GPU_API_OPENGL_V4_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(266,'HW_GPU_API_OPENGL_V4_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(267,'HW_GPU_API_OPENGL_V4_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(268,'HW_GPU_API_OPENGL_V4_4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(269,'HW_GPU_API_OPENGL_V4_5',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(270,'HW_GPU_API_VULKAN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(271,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(272,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(273,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(274,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(275,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(276,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(277,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(278,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(279,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_5',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(280,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_7',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(281,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(282,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(283,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_3',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(284,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(285,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(286,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(287,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(288,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(289,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(290,'HW_GPU_CUDA_SDK_V10_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(291,'HW_GPU_CUDA_SDK_V6_5',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(292,'HW_GPU_CUDA_SDK_V7_5',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(293,'HW_GPU_CUDA_SDK_V8_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(294,'HW_GPU_CUDA_SDK_V9_0',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(295,'HW_GPU_CUDA_SDK_V9_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(296,'HW_GPU_CUDA_SDK_V9_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(297,'HW_GPU_MAX_DISPLAY_HEADS_1',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(298,'HW_GPU_MAX_DISPLAY_HEADS_2',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(299,'HW_GPU_MAX_DISPLAY_HEADS_4',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(300,'HW_GPU_MAX_DISPLAY_HEADS_6',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(301,'HW_GPU_MAX_DISPLAY_HEADS_8',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(302,'HW_GPU_RESOLUTION_W1024H600',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(303,'HW_GPU_RESOLUTION_W1024H768',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(304,'HW_GPU_RESOLUTION_W1152H864',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(305,'HW_GPU_RESOLUTION_W1280H1024',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(306,'HW_GPU_RESOLUTION_W1280H720',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(307,'HW_GPU_RESOLUTION_W1280H768',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(308,'HW_GPU_RESOLUTION_W1280H800',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(309,'HW_GPU_RESOLUTION_W1360H768',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(310,'HW_GPU_RESOLUTION_W1366H768',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(311,'HW_GPU_RESOLUTION_W1440H900',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(312,'HW_GPU_RESOLUTION_W1600H1200',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(313,'HW_GPU_RESOLUTION_W1600H900',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(314,'HW_GPU_RESOLUTION_W1680H1050',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(315,'HW_GPU_RESOLUTION_W1920H1080',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(316,'HW_GPU_RESOLUTION_W1920H1200',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(317,'HW_GPU_RESOLUTION_W2560H1440',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(318,'HW_GPU_RESOLUTION_W2560H1600',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(319,'HW_GPU_RESOLUTION_W320H240',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(320,'HW_GPU_RESOLUTION_W3840H2160',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(321,'HW_GPU_RESOLUTION_W640H480',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(322,'HW_GPU_RESOLUTION_W7680H4320',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(323,'HW_GPU_RESOLUTION_W800H600',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(324,'HW_NIC_ACCEL_DEFLATE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(325,'HW_NIC_ACCEL_DIFFIEH',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(326,'HW_NIC_ACCEL_ECC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(327,'HW_NIC_ACCEL_IPSEC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(328,'HW_NIC_ACCEL_LZS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(329,'HW_NIC_ACCEL_RSA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(330,'HW_NIC_ACCEL_SSL',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(331,'HW_NIC_ACCEL_TLS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(332,'HW_NIC_DCB_ETS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(333,'HW_NIC_DCB_PFC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(334,'HW_NIC_DCB_QCN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(335,'HW_NIC_MULTIQUEUE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(336,'HW_NIC_OFFLOAD_FDF',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(337,'HW_NIC_OFFLOAD_GENEVE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(338,'HW_NIC_OFFLOAD_GRE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(339,'HW_NIC_OFFLOAD_GRO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(340,'HW_NIC_OFFLOAD_GSO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(341,'HW_NIC_OFFLOAD_L2CRC',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(342,'HW_NIC_OFFLOAD_LRO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(343,'HW_NIC_OFFLOAD_LSO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(344,'HW_NIC_OFFLOAD_QINQ',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(345,'HW_NIC_OFFLOAD_RDMA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(346,'HW_NIC_OFFLOAD_RX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(347,'HW_NIC_OFFLOAD_RXHASH',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(348,'HW_NIC_OFFLOAD_RXVLAN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(349,'HW_NIC_OFFLOAD_SCS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(350,'HW_NIC_OFFLOAD_SG',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(351,'HW_NIC_OFFLOAD_SWITCHDEV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(352,'HW_NIC_OFFLOAD_TCS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(353,'HW_NIC_OFFLOAD_TSO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(354,'HW_NIC_OFFLOAD_TX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(355,'HW_NIC_OFFLOAD_TXUDP',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(356,'HW_NIC_OFFLOAD_TXVLAN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(357,'HW_NIC_OFFLOAD_UCS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(358,'HW_NIC_OFFLOAD_UFO',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(359,'HW_NIC_OFFLOAD_VXLAN',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(360,'HW_NIC_PROGRAMMABLE_PIPELINE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(361,'HW_NIC_SRIOV',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(362,'HW_NIC_SRIOV_MULTIQUEUE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(363,'HW_NIC_SRIOV_QOS_RX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(364,'HW_NIC_SRIOV_QOS_TX',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(365,'HW_NIC_SRIOV_TRUSTED',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(366,'HW_NIC_VMDQ',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(367,'HW_NUMA_ROOT',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(368,'HW_NVME_BES',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(369,'HW_NVME_CES',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(370,'HW_NVME_WZS',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(371,'HW_PCI_LIVE_MIGRATABLE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(372,'HW_PCI_ONE_TIME_USE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(373,'MISC_SHARES_VIA_AGGREGATE',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(374,'OWNER_CYBORG',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(375,'OWNER_NOVA',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(376,'STORAGE_DISK_HDD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(377,'STORAGE_DISK_SSD',1.79821068768587589265e+09,1.79821068768587589265e+09);
INSERT INTO "traits" VALUES(378,'CUSTOM_FAST',1.79821068784726285937e+09,1.79821068784726285937e+09);
INSERT INTO "traits" VALUES(379,'CUSTOM_UNUSED',1.79821068792384314532e+09,1.79821068792384314532e+09);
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
COMMIT;

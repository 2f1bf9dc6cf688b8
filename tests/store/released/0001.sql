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
INSERT INTO "allocations" VALUES('c16f41da-32da-4c51-b5e5-2b87f0e3b10e',2,1,2);
INSERT INTO "allocations" VALUES('c16f41da-32da-4c51-b5e5-2b87f0e3b10e',3,11,1);
INSERT INTO "allocations" VALUES('c16f41da-32da-4c51-b5e5-2b87f0e3b10e',3,22,5);
INSERT INTO "allocations" VALUES('c16f41da-32da-4c51-b5e5-2b87f0e3b10e',5,3,1073741824);
INSERT INTO "allocations" VALUES('33bdb547-f405-4165-9a50-56705370d5a6',4,1,1);
INSERT INTO "allocations" VALUES('5ba78b91-a3f3-4225-be09-9128a14fccbf',4,1,1);
INSERT INTO "allocations" VALUES('5ba78b91-a3f3-4225-be09-9128a14fccbf',4,2,512);
INSERT INTO "allocations" VALUES('5ba78b91-a3f3-4225-be09-9128a14fccbf',5,3,10);
INSERT INTO "allocations" VALUES('0eaed70c-7d54-4358-84a5-71635b39501d',4,1,3);
INSERT INTO "allocations" VALUES('10c5472e-5bb3-4541-b3c5-a895ab804f70',2,1,2);
INSERT INTO "allocations" VALUES('98e46190-2e6d-4d3a-8059-9d6f109c34c4',4,1,2);
INSERT INTO "allocations" VALUES('6d476eca-13a9-4c77-a29d-68f90359ae45',2,1,1);
INSERT INTO "allocations" VALUES('6d476eca-13a9-4c77-a29d-68f90359ae45',3,11,1);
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
INSERT INTO "claims" VALUES('ee179523-3946-4637-82cf-4e474fff114c',0,'confirmed','project','user','30568129c0c54eadb35a06f508807c1a1295812fae4fac4a5b48d0dcd77905f5',2,'[["0eaed70c-7d54-4358-84a5-71635b39501d","477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","Zürich-计算-🖥 ''a\\b\"",{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":{"VCPU":1,"MEMORY_MB":512},"4ec592c7-ec8c-499a-b087-475c2729dbba":{"DISK_GB":10}},{"":["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","4ec592c7-ec8c-499a-b087-475c2729dbba"]},null,null],["5ba78b91-a3f3-4225-be09-9128a14fccbf","477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","Zürich-计算-🖥 ''a\\b\"",{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":{"VCPU":1,"MEMORY_MB":512},"4ec592c7-ec8c-499a-b087-475c2729dbba":{"DISK_GB":10}},{"":["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","4ec592c7-ec8c-499a-b087-475c2729dbba"]},null,null]]',NULL,1.79821019517961573595e+09,NULL);
INSERT INTO "claims" VALUES('dd4593b4-1fcf-4d88-8690-78a69bb1ff9f',1,'released','project','user','93ea669ab7ebf709cc111515d10797b065a5ecfd0a161a57688de0355406c446',1,'[["6214f027-2918-46bf-8afa-5b4288e9000e","655b0978-e34f-4a40-a3d3-703ab5046b4f","cn1",{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":{"VCPU":1},"655b0978-e34f-4a40-a3d3-703ab5046b4f":{"MEMORY_MB":512},"4ec592c7-ec8c-499a-b087-475c2729dbba":{"DISK_GB":10}},{"":["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a","655b0978-e34f-4a40-a3d3-703ab5046b4f","4ec592c7-ec8c-499a-b087-475c2729dbba"]},null,null]]',NULL,1.79821019520666670801e+09,1.79821019521226644517e+09);
INSERT INTO "claims" VALUES('506c1871-01d4-4b43-962a-9c21e8e46651',0,'moving','project','user','7f2e273ddb642228954af0fb86f511df8dc642ad2068cc8abb411e12b848a27f',1,'[["10c5472e-5bb3-4541-b3c5-a895ab804f70","655b0978-e34f-4a40-a3d3-703ab5046b4f","cn1",{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":{"VCPU":2}},{"1":["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a"]},"98e46190-2e6d-4d3a-8059-9d6f109c34c4",{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":{"VCPU":2}}]]',NULL,1.79821019523251152041e+09,NULL);
INSERT INTO "claims" VALUES('55dcd363-e5d8-4cda-95c9-f06708f2339e',1,'expired','project','user','3cf936ccc33fc24afa7fd00bee1764f6d87577174d1f0796f7f0a0fe99b914b0',1,'[["63ac69b6-13e8-4036-9d6a-7b438bfb2c7d","477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","Zürich-计算-🖥 ''a\\b\"",{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":{"VCPU":1,"MEMORY_MB":512},"4ec592c7-ec8c-499a-b087-475c2729dbba":{"DISK_GB":10}},{"":["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d","4ec592c7-ec8c-499a-b087-475c2729dbba"]},null,null]]',NULL,1.79821019524148893349e+09,1.79821019525193810466e+09);
INSERT INTO "claims" VALUES('862e8a2f-12aa-4b82-bfef-bb6f3e8fe542',0,'held','project','user','c788251c061226e43e975b6a396ced012f4346568e26e5c48a35aa9af6701196',1,'[["6d476eca-13a9-4c77-a29d-68f90359ae45","655b0978-e34f-4a40-a3d3-703ab5046b4f","cn1",{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":{"VCPU":1},"0dcf3bcc-3ff8-4ab6-9296-231b080f6378":{"VGPU":1}},{"":["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a"],"_GPU":["0dcf3bcc-3ff8-4ab6-9296-231b080f6378"]},null,null]]',4951810255.26701,1.79821019526665902142e+09,NULL);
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
INSERT INTO "consumers" VALUES('c16f41da-32da-4c51-b5e5-2b87f0e3b10e','研究','Zoë','INSTANCE',1,0,NULL,1.79821019511390686037e+09,1.79821019511390686037e+09);
INSERT INTO "consumers" VALUES('33bdb547-f405-4165-9a50-56705370d5a6','p','u',NULL,1,0,NULL,1.79821019513355326649e+09,1.79821019513355326649e+09);
INSERT INTO "consumers" VALUES('0eaed70c-7d54-4358-84a5-71635b39501d','project','user','INSTANCE',2,1,NULL,1.79821019517961573595e+09,1.79821019519555115703e+09);
INSERT INTO "consumers" VALUES('5ba78b91-a3f3-4225-be09-9128a14fccbf','project','user','INSTANCE',1,0,'ee179523-3946-4637-82cf-4e474fff114c',1.79821019517961573595e+09,1.79821019517961573595e+09);
INSERT INTO "consumers" VALUES('10c5472e-5bb3-4541-b3c5-a895ab804f70','project','user','INSTANCE',2,1,'506c1871-01d4-4b43-962a-9c21e8e46651',1.79821019522353577613e+09,1.79821019523251152041e+09);
INSERT INTO "consumers" VALUES('98e46190-2e6d-4d3a-8059-9d6f109c34c4','project','user','INSTANCE',1,0,'506c1871-01d4-4b43-962a-9c21e8e46651',1.79821019523251152041e+09,1.79821019523251152041e+09);
INSERT INTO "consumers" VALUES('6d476eca-13a9-4c77-a29d-68f90359ae45','project','user','INSTANCE',1,0,'862e8a2f-12aa-4b82-bfef-bb6f3e8fe542',1.79821019526665902142e+09,1.79821019526665902142e+09);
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
INSERT INTO "history" VALUES(1,1.79821019499188709256e+09,'req-f9c0ea8d-e156-4c75-bf8c-a945c67eda75',NULL,'admin','provider.create','655b0978-e34f-4a40-a3d3-703ab5046b4f',NULL,'{"before":null,"after":{"name":"cn1","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(2,1.79821019500462722781e+09,'req-2bcd5459-7dda-4144-8744-2b6aa1da70e1',NULL,'admin','inventories.update','655b0978-e34f-4a40-a3d3-703ab5046b4f',NULL,'{"before":{},"after":{"MEMORY_MB":{"total":65536,"reserved":0,"min_unit":256,"max_unit":2147483647,"step_size":256,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(3,1.79821019501607537267e+09,'req-e09fc4ef-c09f-404d-aacb-2d0401a1621c',NULL,'admin','traits.update','655b0978-e34f-4a40-a3d3-703ab5046b4f',NULL,'{"before":[],"after":["HW_CPU_X86_AVX2"]}');
INSERT INTO "history" VALUES(4,1.79821019502378296852e+09,'req-84067b9e-897d-46ff-82b1-4974c3ea4f8c',NULL,'admin','aggregates.update','655b0978-e34f-4a40-a3d3-703ab5046b4f',NULL,'{"before":[],"after":["f9431a2e-332e-483e-8941-c2fbaf47d883"]}');
INSERT INTO "history" VALUES(5,1.79821019502897381787e+09,'req-e638d86e-6e1c-49fb-b23f-24a59f9f7029',NULL,'admin','provider.create','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a',NULL,'{"before":null,"after":{"name":"cn1_numa0","parent_provider_uuid":"655b0978-e34f-4a40-a3d3-703ab5046b4f"}}');
INSERT INTO "history" VALUES(6,1.79821019503454566004e+09,'req-97b532b8-d7a6-4387-9d61-bb30bb920311',NULL,'admin','inventories.update','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a',NULL,'{"before":{},"after":{"VCPU":{"total":16,"reserved":2,"min_unit":1,"max_unit":8,"step_size":1,"allocation_ratio":1.1}}}');
INSERT INTO "history" VALUES(7,1.79821019503815150266e+09,'req-841af5f5-fb8e-483c-ad33-db1b3b3188e3',NULL,'admin','provider.create','0dcf3bcc-3ff8-4ab6-9296-231b080f6378',NULL,'{"before":null,"after":{"name":"cn1_gpu0","parent_provider_uuid":"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a"}}');
INSERT INTO "history" VALUES(8,1.79821019504281973838e+09,'req-140bf153-8a5a-4c7c-8efc-894e63670784',NULL,'admin','resource_class.create',NULL,NULL,'{"before":null,"after":"CUSTOM_MAGIC"}');
INSERT INTO "history" VALUES(9,1.79821019504767489437e+09,'req-57683d1f-1f62-406f-bd58-10c1ee8a2d6e',NULL,'admin','inventories.update','0dcf3bcc-3ff8-4ab6-9296-231b080f6378',NULL,'{"before":{},"after":{"VGPU":{"total":4,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(10,1.79821019505294346814e+09,'req-058dee60-68e1-4226-b946-c2101c1d9063',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_FAST"}');
INSERT INTO "history" VALUES(11,1.79821019505797243115e+09,'req-e7c447c9-fdea-4412-85d2-ea651303e3b1',NULL,'admin','traits.update','0dcf3bcc-3ff8-4ab6-9296-231b080f6378',NULL,'{"before":[],"after":["CUSTOM_FAST"]}');
INSERT INTO "history" VALUES(12,1.79821019506198740006e+09,'req-c4f52f37-feb1-4ae2-90bd-b6243202e8a2',NULL,'admin','provider.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d',NULL,'{"before":null,"after":{"name":"Zürich-计算-🖥 ''a\\b\"","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(13,1.79821019506678342813e+09,'req-65860486-cd27-44f8-be08-8d7b9169d15c',NULL,'admin','inventories.update','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d',NULL,'{"before":{},"after":{"VCPU":{"total":32,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0},"MEMORY_MB":{"total":32768,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(14,1.79821019507169818879e+09,'req-a86a3177-69e1-4326-a609-541450a22edd',NULL,'admin','aggregates.update','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d',NULL,'{"before":[],"after":["f9431a2e-332e-483e-8941-c2fbaf47d883"]}');
INSERT INTO "history" VALUES(15,1.7982101950747432709e+09,'req-0ea63d61-212a-44a7-8af8-020ccd122853',NULL,'admin','provider.create','4ec592c7-ec8c-499a-b087-475c2729dbba',NULL,'{"before":null,"after":{"name":"pool","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(16,1.79821019507910943033e+09,'req-8f406c09-59c6-4e5f-ae0b-37b606f208bf',NULL,'admin','inventories.update','4ec592c7-ec8c-499a-b087-475c2729dbba',NULL,'{"before":{},"after":{"DISK_GB":{"total":2147483647,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(17,1.79821019508361053468e+09,'req-30c6129e-d9a5-4070-9308-8cf83fe0bc9e',NULL,'admin','traits.update','4ec592c7-ec8c-499a-b087-475c2729dbba',NULL,'{"before":[],"after":["MISC_SHARES_VIA_AGGREGATE"]}');
INSERT INTO "history" VALUES(18,1.7982101950889472961e+09,'req-4bc216a6-d212-4e1c-8e7d-7b2f2b66cfd9',NULL,'admin','aggregates.update','4ec592c7-ec8c-499a-b087-475c2729dbba',NULL,'{"before":[],"after":["f9431a2e-332e-483e-8941-c2fbaf47d883"]}');
INSERT INTO "history" VALUES(19,1.79821019509238839151e+09,'req-4252253b-c317-48f2-97ca-6c121ff0f009',NULL,'admin','provider.create','e46669d4-2f7b-45b0-9800-b68f24f28a8b',NULL,'{"before":null,"after":{"name":"retired","parent_provider_uuid":null}}');
INSERT INTO "history" VALUES(20,1.79821019509715270996e+09,'req-a9b4cb58-211a-4c1c-b738-69642ee0f371',NULL,'admin','inventories.update','e46669d4-2f7b-45b0-9800-b68f24f28a8b',NULL,'{"before":{},"after":{"VCPU":{"total":1,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(21,1798210195.10122,'req-82de46ba-c8d0-49a4-86bc-1b4c91db8816',NULL,'admin','provider.delete','e46669d4-2f7b-45b0-9800-b68f24f28a8b',NULL,'{"before":{"name":"retired","parent_provider_uuid":null},"after":null}');
INSERT INTO "history" VALUES(22,1.79821019510965728754e+09,'req-299d83e1-bdb7-43e5-90f5-91003990b5c5',NULL,'admin','trait.create',NULL,NULL,'{"before":null,"after":"CUSTOM_UNUSED"}');
INSERT INTO "history" VALUES(23,1.79821019511390686037e+09,'req-cfda2218-04e2-4cbb-a0b8-3962b3903135',NULL,'zoe','allocations.create','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','c16f41da-32da-4c51-b5e5-2b87f0e3b10e','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(24,1.79821019511390686037e+09,'req-cfda2218-04e2-4cbb-a0b8-3962b3903135',NULL,'zoe','allocations.create','0dcf3bcc-3ff8-4ab6-9296-231b080f6378','c16f41da-32da-4c51-b5e5-2b87f0e3b10e','{"before":null,"after":{"resources":{"VGPU":1,"CUSTOM_MAGIC":5},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(25,1.79821019511390686037e+09,'req-cfda2218-04e2-4cbb-a0b8-3962b3903135',NULL,'zoe','allocations.create','4ec592c7-ec8c-499a-b087-475c2729dbba','c16f41da-32da-4c51-b5e5-2b87f0e3b10e','{"before":null,"after":{"resources":{"DISK_GB":1073741824},"project_id":"研究","user_id":"Zoë","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(26,1.79821019512712526318e+09,'req-a9e58335-4057-4091-b10f-5fd8517466a0',NULL,'admin','inventories.update','0dcf3bcc-3ff8-4ab6-9296-231b080f6378',NULL,'{"before":{"CUSTOM_MAGIC":{"total":9,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}},"after":{"CUSTOM_MAGIC":{"total":3,"reserved":0,"min_unit":1,"max_unit":2147483647,"step_size":1,"allocation_ratio":1.0}}}');
INSERT INTO "history" VALUES(27,1.79821019513355326649e+09,'req-784ebacd-dbfb-4ef0-8f23-57b5bc55d7a4',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','33bdb547-f405-4165-9a50-56705370d5a6','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"p","user_id":"u","consumer_type":null}}');
INSERT INTO "history" VALUES(28,1.79821019517961573595e+09,'req-641ee04c-5d5a-4838-b6f6-61c1c0dfe1aa',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"ee179523-3946-4637-82cf-4e474fff114c","state":"confirmed"}}');
INSERT INTO "history" VALUES(29,1.79821019517961573595e+09,'req-641ee04c-5d5a-4838-b6f6-61c1c0dfe1aa',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','0eaed70c-7d54-4358-84a5-71635b39501d','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(30,1.79821019517961573595e+09,'req-641ee04c-5d5a-4838-b6f6-61c1c0dfe1aa',NULL,'admin','allocations.create','4ec592c7-ec8c-499a-b087-475c2729dbba','0eaed70c-7d54-4358-84a5-71635b39501d','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(31,1.79821019517961573595e+09,'req-641ee04c-5d5a-4838-b6f6-61c1c0dfe1aa',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','5ba78b91-a3f3-4225-be09-9128a14fccbf','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(32,1.79821019517961573595e+09,'req-641ee04c-5d5a-4838-b6f6-61c1c0dfe1aa',NULL,'admin','allocations.create','4ec592c7-ec8c-499a-b087-475c2729dbba','5ba78b91-a3f3-4225-be09-9128a14fccbf','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(33,1.79821019519555115703e+09,'req-996fba2a-6c4d-4e32-a4d2-694663ff144d',NULL,'admin','allocations.update','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','0eaed70c-7d54-4358-84a5-71635b39501d','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":{"resources":{"VCPU":3},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(34,1.79821019519555115703e+09,'req-996fba2a-6c4d-4e32-a4d2-694663ff144d',NULL,'admin','allocations.delete','4ec592c7-ec8c-499a-b087-475c2729dbba','0eaed70c-7d54-4358-84a5-71635b39501d','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(35,1.79821019520666670801e+09,'req-79fe6d4c-eba4-440e-8c56-4d5ed6dd5cc2',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"dd4593b4-1fcf-4d88-8690-78a69bb1ff9f","state":"confirmed"}}');
INSERT INTO "history" VALUES(36,1.79821019520666670801e+09,'req-79fe6d4c-eba4-440e-8c56-4d5ed6dd5cc2',NULL,'admin','allocations.create','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(37,1.79821019520666670801e+09,'req-79fe6d4c-eba4-440e-8c56-4d5ed6dd5cc2',NULL,'admin','allocations.create','655b0978-e34f-4a40-a3d3-703ab5046b4f','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":null,"after":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(38,1.79821019520666670801e+09,'req-79fe6d4c-eba4-440e-8c56-4d5ed6dd5cc2',NULL,'admin','allocations.create','4ec592c7-ec8c-499a-b087-475c2729dbba','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(39,1.79821019521226644517e+09,'req-8926b00b-11ed-4bb2-9828-e62d570ed0dd',NULL,'admin','allocations.delete','655b0978-e34f-4a40-a3d3-703ab5046b4f','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":{"resources":{"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(40,1.79821019521226644517e+09,'req-8926b00b-11ed-4bb2-9828-e62d570ed0dd',NULL,'admin','allocations.delete','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(41,1.79821019521226644517e+09,'req-8926b00b-11ed-4bb2-9828-e62d570ed0dd',NULL,'admin','allocations.delete','4ec592c7-ec8c-499a-b087-475c2729dbba','6214f027-2918-46bf-8afa-5b4288e9000e','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(42,1.79821019521226644517e+09,'req-8926b00b-11ed-4bb2-9828-e62d570ed0dd',NULL,'admin','claims.release',NULL,NULL,'{"before":{"claim":"dd4593b4-1fcf-4d88-8690-78a69bb1ff9f","state":"confirmed"},"after":{"claim":"dd4593b4-1fcf-4d88-8690-78a69bb1ff9f","state":"released"}}');
INSERT INTO "history" VALUES(43,1.79821019522353577613e+09,'req-44e83ab8-adb9-4e94-a643-e1145ef18c33',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','10c5472e-5bb3-4541-b3c5-a895ab804f70','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(44,1.79821019523251152041e+09,'req-d1522661-6ab6-4f39-8871-9d44a332f106',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"506c1871-01d4-4b43-962a-9c21e8e46651","state":"moving"}}');
INSERT INTO "history" VALUES(45,1.79821019523251152041e+09,'req-d1522661-6ab6-4f39-8871-9d44a332f106',NULL,'admin','allocations.delete','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','10c5472e-5bb3-4541-b3c5-a895ab804f70','{"before":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(46,1.79821019523251152041e+09,'req-d1522661-6ab6-4f39-8871-9d44a332f106',NULL,'admin','allocations.create','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','10c5472e-5bb3-4541-b3c5-a895ab804f70','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(47,1.79821019523251152041e+09,'req-d1522661-6ab6-4f39-8871-9d44a332f106',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','98e46190-2e6d-4d3a-8059-9d6f109c34c4','{"before":null,"after":{"resources":{"VCPU":2},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(48,1.79821019524148893349e+09,'req-a1f77157-3c2a-4b4a-8b1f-6a5696198a65',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"55dcd363-e5d8-4cda-95c9-f06708f2339e","state":"held"}}');
INSERT INTO "history" VALUES(49,1.79821019524148893349e+09,'req-a1f77157-3c2a-4b4a-8b1f-6a5696198a65',NULL,'admin','allocations.create','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','63ac69b6-13e8-4036-9d6a-7b438bfb2c7d','{"before":null,"after":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(50,1.79821019524148893349e+09,'req-a1f77157-3c2a-4b4a-8b1f-6a5696198a65',NULL,'admin','allocations.create','4ec592c7-ec8c-499a-b087-475c2729dbba','63ac69b6-13e8-4036-9d6a-7b438bfb2c7d','{"before":null,"after":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(51,1.79821019525193810466e+09,NULL,NULL,NULL,'allocations.delete','477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','63ac69b6-13e8-4036-9d6a-7b438bfb2c7d','{"before":{"resources":{"VCPU":1,"MEMORY_MB":512},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(52,1.79821019525193810466e+09,NULL,NULL,NULL,'allocations.delete','4ec592c7-ec8c-499a-b087-475c2729dbba','63ac69b6-13e8-4036-9d6a-7b438bfb2c7d','{"before":{"resources":{"DISK_GB":10},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"},"after":null}');
INSERT INTO "history" VALUES(53,1.79821019525193810466e+09,NULL,NULL,NULL,'claims.expire',NULL,NULL,'{"before":{"claim":"55dcd363-e5d8-4cda-95c9-f06708f2339e","state":"held"},"after":{"claim":"55dcd363-e5d8-4cda-95c9-f06708f2339e","state":"expired"}}');
INSERT INTO "history" VALUES(54,1.79821019526665902142e+09,'req-3f6f1f78-17fc-4dba-9385-8781b02ad619',NULL,'admin','claims.create',NULL,NULL,'{"before":null,"after":{"claim":"862e8a2f-12aa-4b82-bfef-bb6f3e8fe542","state":"held"}}');
INSERT INTO "history" VALUES(55,1.79821019526665902142e+09,'req-3f6f1f78-17fc-4dba-9385-8781b02ad619',NULL,'admin','allocations.create','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','6d476eca-13a9-4c77-a29d-68f90359ae45','{"before":null,"after":{"resources":{"VCPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
INSERT INTO "history" VALUES(56,1.79821019526665902142e+09,'req-3f6f1f78-17fc-4dba-9385-8781b02ad619',NULL,'admin','allocations.create','0dcf3bcc-3ff8-4ab6-9296-231b080f6378','6d476eca-13a9-4c77-a29d-68f90359ae45','{"before":null,"after":{"resources":{"VGPU":1},"project_id":"project","user_id":"user","consumer_type":"INSTANCE"}}');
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
INSERT INTO "inventories" VALUES(1,2,65536,0,256,2147483647,256,1.0,0,1.79821019500462722781e+09,1.79821019500462722781e+09);
INSERT INTO "inventories" VALUES(2,1,16,2,1,8,1,1.1,5,1.79821019503454566004e+09,1.79821019503454566004e+09);
INSERT INTO "inventories" VALUES(3,11,4,0,1,2147483647,1,1.0,2,1.79821019504767489437e+09,1.79821019512712526318e+09);
INSERT INTO "inventories" VALUES(3,22,3,0,1,2147483647,1,1.0,5,1.79821019504767489437e+09,1.79821019512712526318e+09);
INSERT INTO "inventories" VALUES(4,1,32,0,1,2147483647,1,1.0,7,1.79821019506678342813e+09,1.79821019506678342813e+09);
INSERT INTO "inventories" VALUES(4,2,32768,0,1,2147483647,1,1.0,512,1.79821019506678342813e+09,1.79821019506678342813e+09);
INSERT INTO "inventories" VALUES(5,3,2147483647,0,1,2147483647,1,1.0,1073741834,1.79821019507910943033e+09,1.79821019507910943033e+09);
CREATE TABLE journal (
	position INTEGER NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	changes TEXT NOT NULL,
	CONSTRAINT pk_journal PRIMARY KEY (position)
);
INSERT INTO "journal" VALUES(32,'19bed492f052f7a2','c0325246b7ec3a93','[{},["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a","655b0978-e34f-4a40-a3d3-703ab5046b4f"],false,false]');
INSERT INTO "journal" VALUES(33,'a20ab5484fe82c52','012435a03cea7afc','[{},["4ec592c7-ec8c-499a-b087-475c2729dbba"],false,false]');
INSERT INTO "journal" VALUES(35,'516ed1c012c7c20b','e39af057e3456608','[{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":[5,3,1798210195.2066667,{"VCPU":3}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[8,6,1798210195.2066667,{"DISK_GB":1073741844}],"655b0978-e34f-4a40-a3d3-703ab5046b4f":[7,4,1798210195.2066667,{"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(36,'d297af605ddf6cae','a438758cdcd8de56','[{},["655b0978-e34f-4a40-a3d3-703ab5046b4f"],false,false]');
INSERT INTO "journal" VALUES(37,'7e472690d8ae6558','85e32af86abb138f','[{},["655b0978-e34f-4a40-a3d3-703ab5046b4f"],false,false]');
INSERT INTO "journal" VALUES(38,'6d5c4b445b984dcf','868c1eabfba09d02','[{},["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a"],false,false]');
INSERT INTO "journal" VALUES(39,'fced66f2eab3555d','27cfd474fb5f96e7','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[4,3,1798210195.1335533,{"VCPU":1,"MEMORY_MB":0}]},[],false,false]');
INSERT INTO "journal" VALUES(40,'ce2aeebde74788c8','e825ba4604041f65','[{},["e46669d4-2f7b-45b0-9800-b68f24f28a8b"],false,false]');
INSERT INTO "journal" VALUES(41,'df58d523b6bed92c','e93df97612b14392','[{},[],true,false]');
INSERT INTO "journal" VALUES(46,'ab6c1c417782378c','0e54cc1d359abc15','[{},["0dcf3bcc-3ff8-4ab6-9296-231b080f6378"],false,false]');
INSERT INTO "journal" VALUES(49,'a7812edcaa83c963','9142a72253e6e263','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[6,5,1798210195.1955512,{"VCPU":5,"MEMORY_MB":512}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[7,5,1798210195.1796157,{"DISK_GB":1073741834}]},[],false,false]');
INSERT INTO "journal" VALUES(50,'67e813a73199b591','b22bac8cebb07e36','[{},["e46669d4-2f7b-45b0-9800-b68f24f28a8b"],false,false]');
INSERT INTO "journal" VALUES(53,'c1ef8df472f67140','b551042c8b691322','[{},[],true,false]');
INSERT INTO "journal" VALUES(55,'2f55543892a8fd32','57857a4369560f65','[{},["2986a70a-8d2f-40f4-aef9-91aec6ed4e8a","655b0978-e34f-4a40-a3d3-703ab5046b4f","0dcf3bcc-3ff8-4ab6-9296-231b080f6378"],false,false]');
INSERT INTO "journal" VALUES(58,'c8c2763c206d2964','7a39134cc1028abb','[{},["655b0978-e34f-4a40-a3d3-703ab5046b4f"],false,false]');
INSERT INTO "journal" VALUES(59,'dc5d948c4cca45b0','1b8abb1f5b86f87f','[{},["655b0978-e34f-4a40-a3d3-703ab5046b4f"],false,false]');
INSERT INTO "journal" VALUES(61,'73cefc4c94cd279c','bd7d4d3e444b5cc6','[{},["4ec592c7-ec8c-499a-b087-475c2729dbba"],false,false]');
INSERT INTO "journal" VALUES(62,'80e7c1a4b9e1021a','5ef2a4ffedf893ac','[{},["e46669d4-2f7b-45b0-9800-b68f24f28a8b"],false,false]');
INSERT INTO "journal" VALUES(63,'162d4511d239a94e','dfbce7cbab3cb2bf','[{},["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d"],false,false]');
INSERT INTO "journal" VALUES(64,'c0325246b7ec3a93','c059af073d0f5bcb','[{},["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d"],false,false]');
INSERT INTO "journal" VALUES(65,'012435a03cea7afc','810ef09a368e4cbc','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[10,8,1798210195.241489,{"VCPU":7,"MEMORY_MB":512}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[11,7,1798210195.241489,{"DISK_GB":1073741834}]},[],false,false]');
INSERT INTO "journal" VALUES(68,'a438758cdcd8de56','84ddd834245bdd38','[{},[],true,false]');
INSERT INTO "journal" VALUES(69,'85e32af86abb138f','45d8f983cd2f0fde','[{},["4ec592c7-ec8c-499a-b087-475c2729dbba"],false,false]');
INSERT INTO "journal" VALUES(70,'868c1eabfba09d02','c6b051989e4334d9','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[5,4,1798210195.1796157,{"VCPU":3,"MEMORY_MB":1024}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[6,5,1798210195.1796157,{"DISK_GB":1073741844}]},[],false,false]');
INSERT INTO "journal" VALUES(78,'0e54cc1d359abc15','0ecbe1882ea50519','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[7,6,1798210195.2235358,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(82,'b22bac8cebb07e36','d2a0ece79172a82f','[{"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[9,8,1798210195.241489,{"VCPU":8,"MEMORY_MB":1024}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[10,7,1798210195.241489,{"DISK_GB":1073741844}]},[],false,false]');
INSERT INTO "journal" VALUES(85,'b551042c8b691322','152d624833b30408','[{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":[8,5,1798210195.266659,{"VCPU":5}],"0dcf3bcc-3ff8-4ab6-9296-231b080f6378":[6,5,1798210195.266659,{"VGPU":2,"CUSTOM_MAGIC":5}]},[],false,false]');
INSERT INTO "journal" VALUES(87,'57857a4369560f65','77ac34569cd6bdf8','[{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":[6,3,1798210195.2066667,{"VCPU":2}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[9,6,1798210195.2066667,{"DISK_GB":1073741834}],"655b0978-e34f-4a40-a3d3-703ab5046b4f":[8,4,1798210195.2066667,{"MEMORY_MB":0}]},[],false,false]');
INSERT INTO "journal" VALUES(90,'7a39134cc1028abb','ba3f57abdb36bfb5','[{},["477c7fa8-fcbe-4dc3-8bee-b1e42682a47d"],false,false]');
INSERT INTO "journal" VALUES(91,'1b8abb1f5b86f87f','dba64cb81ea34a1b','[{},["0dcf3bcc-3ff8-4ab6-9296-231b080f6378"],false,false]');
INSERT INTO "journal" VALUES(93,'bd7d4d3e444b5cc6','ddb3ddb2009bf70d','[{},["4ec592c7-ec8c-499a-b087-475c2729dbba"],false,false]');
INSERT INTO "journal" VALUES(100,'84ddd834245bdd38','84a84205270477d1','[{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":[4,2,1798210195.1139069,{"VCPU":2}],"4ec592c7-ec8c-499a-b087-475c2729dbba":[5,4,1798210195.1139069,{"DISK_GB":1073741824}],"0dcf3bcc-3ff8-4ab6-9296-231b080f6378":[4,3,1798210195.1139069,{"VGPU":1,"CUSTOM_MAGIC":5}]},[],false,false]');
INSERT INTO "journal" VALUES(101,'45d8f983cd2f0fde','a5833d851142ef50','[{},["0dcf3bcc-3ff8-4ab6-9296-231b080f6378"],false,false]');
INSERT INTO "journal" VALUES(119,'77ac34569cd6bdf8','97118a37f5d9212e','[{"2986a70a-8d2f-40f4-aef9-91aec6ed4e8a":[7,4,1798210195.2325115,{"VCPU":4}],"477c7fa8-fcbe-4dc3-8bee-b1e42682a47d":[8,7,1798210195.2325115,{"VCPU":7,"MEMORY_MB":512}]},[],false,false]');
INSERT INTO "journal" VALUES(123,'dba64cb81ea34a1b','7b2076d1cb2a0686','[{},[],true,false]');
CREATE TABLE lanes (
	id INTEGER NOT NULL,
	seq BIGINT NOT NULL,
	previous_token VARCHAR(16) NOT NULL,
	token VARCHAR(16) NOT NULL,
	CONSTRAINT pk_lanes PRIMARY KEY (id)
);
INSERT INTO "lanes" VALUES(0,2,'c0325246b7ec3a93','c059af073d0f5bcb');
INSERT INTO "lanes" VALUES(1,2,'012435a03cea7afc','810ef09a368e4cbc');
INSERT INTO "lanes" VALUES(2,0,'','3db6b0b7a2684ee1');
INSERT INTO "lanes" VALUES(3,1,'516ed1c012c7c20b','e39af057e3456608');
INSERT INTO "lanes" VALUES(4,3,'84ddd834245bdd38','84a84205270477d1');
INSERT INTO "lanes" VALUES(5,3,'45d8f983cd2f0fde','a5833d851142ef50');
INSERT INTO "lanes" VALUES(6,2,'868c1eabfba09d02','c6b051989e4334d9');
INSERT INTO "lanes" VALUES(7,1,'fced66f2eab3555d','27cfd474fb5f96e7');
INSERT INTO "lanes" VALUES(8,1,'ce2aeebde74788c8','e825ba4604041f65');
INSERT INTO "lanes" VALUES(9,1,'df58d523b6bed92c','e93df97612b14392');
INSERT INTO "lanes" VALUES(10,0,'','337dc24e4532f2eb');
INSERT INTO "lanes" VALUES(11,0,'','3880e6db80412114');
INSERT INTO "lanes" VALUES(12,0,'','890869f7df65b5cc');
INSERT INTO "lanes" VALUES(13,0,'','017c5231ed5b32c9');
INSERT INTO "lanes" VALUES(14,2,'0e54cc1d359abc15','0ecbe1882ea50519');
INSERT INTO "lanes" VALUES(15,0,'','ecc3537e877e9fff');
INSERT INTO "lanes" VALUES(16,0,'','a37be19c575e07a2');
INSERT INTO "lanes" VALUES(17,1,'a7812edcaa83c963','9142a72253e6e263');
INSERT INTO "lanes" VALUES(18,2,'b22bac8cebb07e36','d2a0ece79172a82f');
INSERT INTO "lanes" VALUES(19,0,'','277e9b532618144e');
INSERT INTO "lanes" VALUES(20,0,'','f8ab3296913ed930');
INSERT INTO "lanes" VALUES(21,2,'b551042c8b691322','152d624833b30408');
INSERT INTO "lanes" VALUES(22,0,'','7ba44b4021b9d0ca');
INSERT INTO "lanes" VALUES(23,3,'77ac34569cd6bdf8','97118a37f5d9212e');
INSERT INTO "lanes" VALUES(24,0,'','149e69ee101017b5');
INSERT INTO "lanes" VALUES(25,0,'','5f48043d22a60ede');
INSERT INTO "lanes" VALUES(26,2,'7a39134cc1028abb','ba3f57abdb36bfb5');
INSERT INTO "lanes" VALUES(27,3,'dba64cb81ea34a1b','7b2076d1cb2a0686');
INSERT INTO "lanes" VALUES(28,0,'','ff86cef731e45464');
INSERT INTO "lanes" VALUES(29,2,'bd7d4d3e444b5cc6','ddb3ddb2009bf70d');
INSERT INTO "lanes" VALUES(30,1,'80e7c1a4b9e1021a','5ef2a4ffedf893ac');
INSERT INTO "lanes" VALUES(31,1,'162d4511d239a94e','dfbce7cbab3cb2bf');
CREATE TABLE provider_aggregates (
	provider_id INTEGER NOT NULL,
	aggregate_uuid VARCHAR(36) NOT NULL,
	CONSTRAINT pk_provider_aggregates PRIMARY KEY (provider_id, aggregate_uuid),
	CONSTRAINT fk_provider_aggregates_provider_id FOREIGN KEY(provider_id) REFERENCES providers (id)
);
INSERT INTO "provider_aggregates" VALUES(1,'f9431a2e-332e-483e-8941-c2fbaf47d883');
INSERT INTO "provider_aggregates" VALUES(4,'f9431a2e-332e-483e-8941-c2fbaf47d883');
INSERT INTO "provider_aggregates" VALUES(5,'f9431a2e-332e-483e-8941-c2fbaf47d883');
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
INSERT INTO "providers" VALUES(1,'655b0978-e34f-4a40-a3d3-703ab5046b4f','cn1',NULL,'655b0978-e34f-4a40-a3d3-703ab5046b4f',4,8,1.79821019499188709256e+09,1.79821019520666670801e+09);
INSERT INTO "providers" VALUES(2,'2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','cn1_numa0','655b0978-e34f-4a40-a3d3-703ab5046b4f','655b0978-e34f-4a40-a3d3-703ab5046b4f',5,8,1.79821019502897381787e+09,1.79821019526665902142e+09);
INSERT INTO "providers" VALUES(3,'0dcf3bcc-3ff8-4ab6-9296-231b080f6378','cn1_gpu0','2986a70a-8d2f-40f4-aef9-91aec6ed4e8a','655b0978-e34f-4a40-a3d3-703ab5046b4f',5,6,1.79821019503815150266e+09,1.79821019526665902142e+09);
INSERT INTO "providers" VALUES(4,'477c7fa8-fcbe-4dc3-8bee-b1e42682a47d','Zürich-计算-🖥 ''a\b"',NULL,'477c7fa8-fcbe-4dc3-8bee-b1e42682a47d',8,10,1.79821019506198740006e+09,1.79821019524148893349e+09);
INSERT INTO "providers" VALUES(5,'4ec592c7-ec8c-499a-b087-475c2729dbba','pool',NULL,'4ec592c7-ec8c-499a-b087-475c2729dbba',7,11,1.7982101950747432709e+09,1.79821019524148893349e+09);
CREATE TABLE refusals (
	id INTEGER NOT NULL,
	created_at DOUBLE NOT NULL,
	request_id VARCHAR(40) NOT NULL,
	global_request_id VARCHAR(40),
	detail TEXT NOT NULL,
	CONSTRAINT pk_refusals PRIMARY KEY (id)
);
INSERT INTO "refusals" VALUES(1,1.79821019527860689163e+09,'req-a7d1f6f3-17ea-4135-abc5-ea6a1129e52b','req-7944b932-a3a7-4142-9eee-73bd97e541d6','{"query":"resources=VGPU:4","summary":"0 of 2 hosts fit: 1 has no VGPU, 1 has too little free VGPU","reasons":[{"code":"no_inventory","group":"","subject":"VGPU","hosts":1,"message":"has no VGPU"},{"code":"insufficient_capacity","group":"","subject":"VGPU","hosts":1,"message":"has too little free VGPU"}]}');
CREATE TABLE resource_classes (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_resource_classes PRIMARY KEY (id),
	CONSTRAINT uq_resource_classes_name UNIQUE (name)
);
INSERT INTO "resource_classes" VALUES(1,'VCPU',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(2,'MEMORY_MB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(3,'DISK_GB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(4,'PCI_DEVICE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(5,'SRIOV_NET_VF',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(6,'NUMA_SOCKET',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(7,'NUMA_CORE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(8,'NUMA_THREAD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(9,'NUMA_MEMORY_MB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(10,'IPV4_ADDRESS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(11,'VGPU',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(12,'VGPU_DISPLAY_HEAD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(13,'NET_BW_EGR_KILOBIT_PER_SEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(14,'NET_BW_IGR_KILOBIT_PER_SEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(15,'PCPU',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(16,'MEM_ENCRYPTION_CONTEXT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(17,'FPGA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(18,'PGPU',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(19,'NET_PACKET_RATE_KILOPACKET_PER_SEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(20,'NET_PACKET_RATE_EGR_KILOPACKET_PER_SEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(21,'NET_PACKET_RATE_IGR_KILOPACKET_PER_SEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "resource_classes" VALUES(22,'CUSTOM_MAGIC',1.79821019504281973838e+09,1.79821019504281973838e+09);
CREATE TABLE traits (
	id INTEGER NOT NULL,
	name VARCHAR(255) NOT NULL,
	created_at DOUBLE NOT NULL,
	updated_at DOUBLE NOT NULL,
	CONSTRAINT pk_traits PRIMARY KEY (id),
	CONSTRAINT uq_traits_name UNIQUE (name)
);
INSERT INTO "traits" VALUES(1,'COMPUTE_ACCELERATORS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(2,'COMPUTE_ADDRESS_SPACE_EMULATED',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(3,'COMPUTE_ADDRESS_SPACE_PASSTHROUGH',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(4,'COMPUTE_ARCH_AARCH64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(5,'COMPUTE_ARCH_MIPSEL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(6,'COMPUTE_ARCH_PPC64LE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(7,'COMPUTE_ARCH_RISCV64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(8,'COMPUTE_ARCH_S390X',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(9,'COMPUTE_ARCH_X86_64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(10,'COMPUTE_CONFIG_DRIVE_REGENERATION',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(11,'COMPUTE_DEVICE_TAGGING',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(12,'COMPUTE_EPHEMERAL_ENCRYPTION',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(13,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(14,'COMPUTE_EPHEMERAL_ENCRYPTION_LUKSV2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(15,'COMPUTE_EPHEMERAL_ENCRYPTION_PLAIN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(16,'COMPUTE_FIRMWARE_BIOS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(17,'COMPUTE_FIRMWARE_UEFI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(18,'COMPUTE_GRAPHICS_MODEL_BOCHS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(19,'COMPUTE_GRAPHICS_MODEL_CIRRUS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(20,'COMPUTE_GRAPHICS_MODEL_GOP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(21,'COMPUTE_GRAPHICS_MODEL_NONE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(22,'COMPUTE_GRAPHICS_MODEL_QXL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(23,'COMPUTE_GRAPHICS_MODEL_VGA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(24,'COMPUTE_GRAPHICS_MODEL_VIRTIO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(25,'COMPUTE_GRAPHICS_MODEL_VMVGA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(26,'COMPUTE_GRAPHICS_MODEL_XEN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(27,'COMPUTE_IMAGE_TYPE_AKI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(28,'COMPUTE_IMAGE_TYPE_AMI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(29,'COMPUTE_IMAGE_TYPE_ARI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(30,'COMPUTE_IMAGE_TYPE_ISO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(31,'COMPUTE_IMAGE_TYPE_PLOOP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(32,'COMPUTE_IMAGE_TYPE_QCOW2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(33,'COMPUTE_IMAGE_TYPE_RAW',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(34,'COMPUTE_IMAGE_TYPE_VDI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(35,'COMPUTE_IMAGE_TYPE_VHD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(36,'COMPUTE_IMAGE_TYPE_VHDX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(37,'COMPUTE_IMAGE_TYPE_VMDK',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(38,'COMPUTE_MANAGED_PCI_DEVICE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(39,'COMPUTE_MEM_BACKING_FILE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(40,'COMPUTE_MIGRATE_AUTO_CONVERGE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(41,'COMPUTE_MIGRATE_POST_COPY',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(42,'COMPUTE_NET_ATTACH_INTERFACE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(43,'COMPUTE_NET_ATTACH_INTERFACE_WITH_TAG',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(44,'COMPUTE_NET_VIF_MODEL_E1000',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(45,'COMPUTE_NET_VIF_MODEL_E1000E',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(46,'COMPUTE_NET_VIF_MODEL_IGB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(47,'COMPUTE_NET_VIF_MODEL_LAN9118',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(48,'COMPUTE_NET_VIF_MODEL_NE2K_PCI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(49,'COMPUTE_NET_VIF_MODEL_NETFRONT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(50,'COMPUTE_NET_VIF_MODEL_PCNET',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(51,'COMPUTE_NET_VIF_MODEL_RTL8139',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(52,'COMPUTE_NET_VIF_MODEL_SPAPR_VLAN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(53,'COMPUTE_NET_VIF_MODEL_SRIOV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(54,'COMPUTE_NET_VIF_MODEL_VIRTIO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(55,'COMPUTE_NET_VIF_MODEL_VMXNET',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(56,'COMPUTE_NET_VIF_MODEL_VMXNET3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(57,'COMPUTE_NET_VIRTIO_PACKED',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(58,'COMPUTE_NODE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(59,'COMPUTE_REMOTE_MANAGED_PORTS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(60,'COMPUTE_RESCUE_BFV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(61,'COMPUTE_SAME_HOST_COLD_MIGRATE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(62,'COMPUTE_SECURITY_STATELESS_FIRMWARE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(63,'COMPUTE_SECURITY_TPM_1_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(64,'COMPUTE_SECURITY_TPM_2_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(65,'COMPUTE_SECURITY_TPM_CRB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(66,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_DEPLOYMENT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(67,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_HOST',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(68,'COMPUTE_SECURITY_TPM_SECRET_SECURITY_USER',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(69,'COMPUTE_SECURITY_TPM_TIS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(70,'COMPUTE_SECURITY_UEFI_SECURE_BOOT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(71,'COMPUTE_SHARE_LOCAL_FS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(72,'COMPUTE_SOCKET_PCI_NUMA_AFFINITY',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(73,'COMPUTE_SOUND_MODEL_AC97',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(74,'COMPUTE_SOUND_MODEL_ES1370',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(75,'COMPUTE_SOUND_MODEL_ICH6',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(76,'COMPUTE_SOUND_MODEL_ICH9',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(77,'COMPUTE_SOUND_MODEL_PCSPK',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(78,'COMPUTE_SOUND_MODEL_SB16',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(79,'COMPUTE_SOUND_MODEL_USB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(80,'COMPUTE_SOUND_MODEL_VIRTIO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(81,'COMPUTE_STATUS_DISABLED',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(82,'COMPUTE_STORAGE_BUS_FDC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(83,'COMPUTE_STORAGE_BUS_IDE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(84,'COMPUTE_STORAGE_BUS_LXC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(85,'COMPUTE_STORAGE_BUS_SATA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(86,'COMPUTE_STORAGE_BUS_SCSI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(87,'COMPUTE_STORAGE_BUS_UML',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(88,'COMPUTE_STORAGE_BUS_USB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(89,'COMPUTE_STORAGE_BUS_VIRTIO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(90,'COMPUTE_STORAGE_BUS_XEN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(91,'COMPUTE_STORAGE_VIRTIO_FS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(92,'COMPUTE_TRUSTED_CERTS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(93,'COMPUTE_USB_MODEL_NEC_XHCI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(94,'COMPUTE_USB_MODEL_QEMU_XHCI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(95,'COMPUTE_VIOMMU_MODEL_AUTO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(96,'COMPUTE_VIOMMU_MODEL_INTEL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(97,'COMPUTE_VIOMMU_MODEL_SMMUV3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(98,'COMPUTE_VIOMMU_MODEL_VIRTIO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(99,'COMPUTE_VOLUME_ATTACH',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(100,'COMPUTE_VOLUME_ATTACH_WITH_TAG',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(101,'COMPUTE_VOLUME_EXTEND',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(102,'COMPUTE_VOLUME_MULTI_ATTACH',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(103,'HW_ARCH_AARCH64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(104,'HW_ARCH_ALPHA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(105,'HW_ARCH_ARMV6',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(106,'HW_ARCH_ARMV7',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(107,'HW_ARCH_ARMV7B',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(108,'HW_ARCH_CRIS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(109,'HW_ARCH_I686',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(110,'HW_ARCH_IA64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(111,'HW_ARCH_LM32',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(112,'HW_ARCH_M68K',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(113,'HW_ARCH_MICROBLAZE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(114,'HW_ARCH_MICROBLAZEEL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(115,'HW_ARCH_MIPS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(116,'HW_ARCH_MIPS64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(117,'HW_ARCH_MIPS64EL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(118,'HW_ARCH_MIPSEL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(119,'HW_ARCH_OPENRISC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(120,'HW_ARCH_PARISC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(121,'HW_ARCH_PARISC64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(122,'HW_ARCH_PPC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(123,'HW_ARCH_PPC64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(124,'HW_ARCH_PPC64LE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(125,'HW_ARCH_PPCEMB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(126,'HW_ARCH_PPCLE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(127,'HW_ARCH_S390',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(128,'HW_ARCH_S390X',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(129,'HW_ARCH_SH4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(130,'HW_ARCH_SH4EB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(131,'HW_ARCH_SPARC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(132,'HW_ARCH_SPARC64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(133,'HW_ARCH_UNICORE32',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(134,'HW_ARCH_X86_64',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(135,'HW_ARCH_XTENSA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(136,'HW_ARCH_XTENSAEB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(137,'HW_CPU_AARCH64_AES',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(138,'HW_CPU_AARCH64_ASIMD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(139,'HW_CPU_AARCH64_ASIMDDP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(140,'HW_CPU_AARCH64_ASIMDHP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(141,'HW_CPU_AARCH64_ASIMDRDM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(142,'HW_CPU_AARCH64_ATOMICS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(143,'HW_CPU_AARCH64_CPUID',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(144,'HW_CPU_AARCH64_CRC32',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(145,'HW_CPU_AARCH64_DCPOP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(146,'HW_CPU_AARCH64_EVTSTRM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(147,'HW_CPU_AARCH64_FCMA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(148,'HW_CPU_AARCH64_FP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(149,'HW_CPU_AARCH64_FPHP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(150,'HW_CPU_AARCH64_JSCVT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(151,'HW_CPU_AARCH64_LRCPC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(152,'HW_CPU_AARCH64_PMULL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(153,'HW_CPU_AARCH64_SHA1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(154,'HW_CPU_AARCH64_SHA2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(155,'HW_CPU_AARCH64_SHA3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(156,'HW_CPU_AARCH64_SHA512',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(157,'HW_CPU_AARCH64_SM3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(158,'HW_CPU_AARCH64_SM4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(159,'HW_CPU_AARCH64_SVE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(160,'HW_CPU_AMD_SEV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(161,'HW_CPU_HYPERTHREADING',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(162,'HW_CPU_PPC64LE_POWER8',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(163,'HW_CPU_PPC64LE_POWER9',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(164,'HW_CPU_X86_3DNOW',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(165,'HW_CPU_X86_ABM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(166,'HW_CPU_X86_AESNI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(167,'HW_CPU_X86_AMD_IBPB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(168,'HW_CPU_X86_AMD_NO_SSB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(169,'HW_CPU_X86_AMD_SEV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(170,'HW_CPU_X86_AMD_SEV_ES',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(171,'HW_CPU_X86_AMD_SEV_SNP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(172,'HW_CPU_X86_AMD_SSBD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(173,'HW_CPU_X86_AMD_SVM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(174,'HW_CPU_X86_AMD_VIRT_SSBD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(175,'HW_CPU_X86_AMXBF16',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(176,'HW_CPU_X86_AMXINT8',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(177,'HW_CPU_X86_AMXTILE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(178,'HW_CPU_X86_ASF',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(179,'HW_CPU_X86_AVX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(180,'HW_CPU_X86_AVX2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(181,'HW_CPU_X86_AVX512BITALG',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(182,'HW_CPU_X86_AVX512BW',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(183,'HW_CPU_X86_AVX512CD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(184,'HW_CPU_X86_AVX512DQ',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(185,'HW_CPU_X86_AVX512ER',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(186,'HW_CPU_X86_AVX512F',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(187,'HW_CPU_X86_AVX512GFNI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(188,'HW_CPU_X86_AVX512IFMA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(189,'HW_CPU_X86_AVX512PF',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(190,'HW_CPU_X86_AVX512VAES',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(191,'HW_CPU_X86_AVX512VBMI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(192,'HW_CPU_X86_AVX512VBMI2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(193,'HW_CPU_X86_AVX512VL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(194,'HW_CPU_X86_AVX512VNNI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(195,'HW_CPU_X86_AVX512VPCLMULQDQ',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(196,'HW_CPU_X86_AVX512VPOPCNTDQ',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(197,'HW_CPU_X86_BMI',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(198,'HW_CPU_X86_BMI2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(199,'HW_CPU_X86_CLMUL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(200,'HW_CPU_X86_F16C',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(201,'HW_CPU_X86_FMA3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(202,'HW_CPU_X86_FMA4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(203,'HW_CPU_X86_INTEL_MD_CLEAR',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(204,'HW_CPU_X86_INTEL_PCID',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(205,'HW_CPU_X86_INTEL_SPEC_CTRL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(206,'HW_CPU_X86_INTEL_SSBD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(207,'HW_CPU_X86_INTEL_TDX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(208,'HW_CPU_X86_INTEL_VMX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(209,'HW_CPU_X86_MMX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(210,'HW_CPU_X86_MPX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(211,'HW_CPU_X86_PDPE1GB',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(212,'HW_CPU_X86_SGX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(213,'HW_CPU_X86_SHA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(214,'HW_CPU_X86_SSE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(215,'HW_CPU_X86_SSE2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(216,'HW_CPU_X86_SSE3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(217,'HW_CPU_X86_SSE41',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(218,'HW_CPU_X86_SSE42',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(219,'HW_CPU_X86_SSE4A',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(220,'HW_CPU_X86_SSSE3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(221,'HW_CPU_X86_STIBP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(222,'HW_CPU_X86_SVM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(223,'HW_CPU_X86_TBM',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(224,'HW_CPU_X86_TSX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(225,'HW_CPU_X86_VMX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(226,'HW_CPU_X86_XOP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(227,'HW_GPU_API_DIRECT2D',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(228,'HW_GPU_API_DIRECT3D_V10_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(229,'HW_GPU_API_DIRECT3D_V10_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(230,'HW_GPU_API_DIRECT3D_V11_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(231,'HW_GPU_API_DIRECT3D_V11_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(232,'HW_GPU_API_DIRECT3D_V11_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(233,'HW_GPU_API_DIRECT3D_V11_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(234,'HW_GPU_API_DIRECT3D_V12_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(235,'HW_GPU_API_DIRECT3D_V6_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(236,'HW_GPU_API_DIRECT3D_V7_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(237,'HW_GPU_API_DIRECT3D_V8_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(238,'HW_GPU_API_DIRECT3D_V8_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(239,'HW_GPU_API_DIRECT3D_V9_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(240,'HW_GPU_API_DIRECT3D_V9_0B',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(241,'HW_GPU_API_DIRECT3D_V9_0C',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(242,'HW_GPU_API_DIRECT3D_V9_0L',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(243,'HW_GPU_API_DIRECTX_V10',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(244,'HW_GPU_API_DIRECTX_V11',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(245,'HW_GPU_API_DIRECTX_V12',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(246,'HW_GPU_API_DXVA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(247,'HW_GPU_API_OPENCL_V1_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(248,'HW_GPU_API_OPENCL_V1_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(249,'HW_GPU_API_OPENCL_V1_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(250,'HW_GPU_API_OPENCL_V2_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(251,'HW_GPU_API_OPENCL_V2_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(252,'HW_GPU_API_OPENCL_V2_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(253,'HW_GPU_API_OPENGL_V1_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(254,'HW_GPU_API_OPENGL_V1_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(255,'HW_GPU_API_OPENGL_V1_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(256,'HW_GPU_API_OPENGL_V1_4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(257,'HW_GPU_API_OPENGL_V1_5',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(258,'HW_GPU_API_OPENGL_V2_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(259,'HW_GPU_API_OPENGL_V2_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(260,'HW_GPU_API_OPENGL_V3_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(261,'HW_GPU_API_OPENGL_V3_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(262,'HW_GPU_API_OPENGL_V3_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(263,'HW_GPU_API_OPENGL_V3_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(264,'HW_GPU_API_OPENGL_V4_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(265,'HW_GPU_API_OPENGL_V4_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(266,'HW_GPU_API_OPENGL_V4_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(267,'HW_GPU_API_OPENGL_V4_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(268,'HW_GPU_API_OPENGL_V4_4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(269,'HW_GPU_API_OPENGL_V4_5',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(270,'HW_GPU_API_VULKAN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(271,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(272,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(273,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(274,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V1_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(275,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(276,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V2_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(277,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(278,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(279,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_5',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(280,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V3_7',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(281,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(282,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(283,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V5_3',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(284,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(285,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(286,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V6_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(287,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(288,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(289,'HW_GPU_CUDA_COMPUTE_CAPABILITY_V7_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(290,'HW_GPU_CUDA_SDK_V10_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(291,'HW_GPU_CUDA_SDK_V6_5',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(292,'HW_GPU_CUDA_SDK_V7_5',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(293,'HW_GPU_CUDA_SDK_V8_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(294,'HW_GPU_CUDA_SDK_V9_0',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(295,'HW_GPU_CUDA_SDK_V9_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(296,'HW_GPU_CUDA_SDK_V9_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(297,'HW_GPU_MAX_DISPLAY_HEADS_1',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(298,'HW_GPU_MAX_DISPLAY_HEADS_2',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(299,'HW_GPU_MAX_DISPLAY_HEADS_4',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(300,'HW_GPU_MAX_DISPLAY_HEADS_6',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(301,'HW_GPU_MAX_DISPLAY_HEADS_8',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(302,'HW_GPU_RESOLUTION_W1024H600',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(303,'HW_GPU_RESOLUTION_W1024H768',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(304,'HW_GPU_RESOLUTION_W1152H864',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(305,'HW_GPU_RESOLUTION_W1280H1024',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(306,'HW_GPU_RESOLUTION_W1280H720',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(307,'HW_GPU_RESOLUTION_W1280H768',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(308,'HW_GPU_RESOLUTION_W1280H800',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(309,'HW_GPU_RESOLUTION_W1360H768',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(310,'HW_GPU_RESOLUTION_W1366H768',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(311,'HW_GPU_RESOLUTION_W1440H900',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(312,'HW_GPU_RESOLUTION_W1600H1200',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(313,'HW_GPU_RESOLUTION_W1600H900',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(314,'HW_GPU_RESOLUTION_W1680H1050',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(315,'HW_GPU_RESOLUTION_W1920H1080',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(316,'HW_GPU_RESOLUTION_W1920H1200',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(317,'HW_GPU_RESOLUTION_W2560H1440',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(318,'HW_GPU_RESOLUTION_W2560H1600',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(319,'HW_GPU_RESOLUTION_W320H240',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(320,'HW_GPU_RESOLUTION_W3840H2160',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(321,'HW_GPU_RESOLUTION_W640H480',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(322,'HW_GPU_RESOLUTION_W7680H4320',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(323,'HW_GPU_RESOLUTION_W800H600',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(324,'HW_NIC_ACCEL_DEFLATE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(325,'HW_NIC_ACCEL_DIFFIEH',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(326,'HW_NIC_ACCEL_ECC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(327,'HW_NIC_ACCEL_IPSEC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(328,'HW_NIC_ACCEL_LZS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(329,'HW_NIC_ACCEL_RSA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(330,'HW_NIC_ACCEL_SSL',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(331,'HW_NIC_ACCEL_TLS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(332,'HW_NIC_DCB_ETS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(333,'HW_NIC_DCB_PFC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(334,'HW_NIC_DCB_QCN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(335,'HW_NIC_MULTIQUEUE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(336,'HW_NIC_OFFLOAD_FDF',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(337,'HW_NIC_OFFLOAD_GENEVE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(338,'HW_NIC_OFFLOAD_GRE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(339,'HW_NIC_OFFLOAD_GRO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(340,'HW_NIC_OFFLOAD_GSO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(341,'HW_NIC_OFFLOAD_L2CRC',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(342,'HW_NIC_OFFLOAD_LRO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(343,'HW_NIC_OFFLOAD_LSO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(344,'HW_NIC_OFFLOAD_QINQ',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(345,'HW_NIC_OFFLOAD_RDMA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(346,'HW_NIC_OFFLOAD_RX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(347,'HW_NIC_OFFLOAD_RXHASH',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(348,'HW_NIC_OFFLOAD_RXVLAN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(349,'HW_NIC_OFFLOAD_SCS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(350,'HW_NIC_OFFLOAD_SG',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(351,'HW_NIC_OFFLOAD_SWITCHDEV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(352,'HW_NIC_OFFLOAD_TCS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(353,'HW_NIC_OFFLOAD_TSO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(354,'HW_NIC_OFFLOAD_TX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(355,'HW_NIC_OFFLOAD_TXUDP',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(356,'HW_NIC_OFFLOAD_TXVLAN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(357,'HW_NIC_OFFLOAD_UCS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(358,'HW_NIC_OFFLOAD_UFO',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(359,'HW_NIC_OFFLOAD_VXLAN',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(360,'HW_NIC_PROGRAMMABLE_PIPELINE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(361,'HW_NIC_SRIOV',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(362,'HW_NIC_SRIOV_MULTIQUEUE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(363,'HW_NIC_SRIOV_QOS_RX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(364,'HW_NIC_SRIOV_QOS_TX',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(365,'HW_NIC_SRIOV_TRUSTED',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(366,'HW_NIC_VMDQ',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(367,'HW_NUMA_ROOT',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(368,'HW_NVME_BES',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(369,'HW_NVME_CES',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(370,'HW_NVME_WZS',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(371,'HW_PCI_LIVE_MIGRATABLE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(372,'HW_PCI_ONE_TIME_USE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(373,'MISC_SHARES_VIA_AGGREGATE',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(374,'OWNER_CYBORG',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(375,'OWNER_NOVA',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(376,'STORAGE_DISK_HDD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(377,'STORAGE_DISK_SSD',1.79821019494393038746e+09,1.79821019494393038746e+09);
INSERT INTO "traits" VALUES(378,'CUSTOM_FAST',1.79821019505294346814e+09,1.79821019505294346814e+09);
INSERT INTO "traits" VALUES(379,'CUSTOM_UNUSED',1.79821019510965728754e+09,1.79821019510965728754e+09);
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
CREATE INDEX ix_allocations_provider_id ON allocations (provider_id, class_id, amount);
COMMIT;

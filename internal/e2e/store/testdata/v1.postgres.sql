-- A journal as release 1 stores it, from pg_dump --inserts. Never change this file.
CREATE FUNCTION anchorlog_refuse() RETURNS trigger
    LANGUAGE plpgsql
    AS $$ BEGIN RAISE EXCEPTION 'the journal is append-only'; END $$;
CREATE TABLE anchorlog_entries (
    journal bigint NOT NULL,
    id bigint NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    run bigint,
    invoice text COLLATE pg_catalog."C",
    at text NOT NULL,
    body text NOT NULL,
    entry_hash text NOT NULL
);
CREATE TABLE anchorlog_gaps (
    journal bigint NOT NULL,
    number bigint NOT NULL,
    id bigint NOT NULL
);
CREATE TABLE anchorlog_journals (
    id bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    adopted boolean NOT NULL
);
CREATE TABLE anchorlog_keys (
    journal bigint NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    first_number bigint NOT NULL,
    size bigint NOT NULL
);
CREATE TABLE anchorlog_schema (
    version bigint NOT NULL
);
CREATE TABLE anchorlog_sessions (
    journal bigint NOT NULL,
    digest bigint NOT NULL,
    id bigint NOT NULL
);
CREATE TABLE anchorlog_tiles (
    journal bigint NOT NULL,
    tier bigint NOT NULL,
    place bigint NOT NULL,
    root bytea NOT NULL,
    hashes bytea NOT NULL
);
INSERT INTO anchorlog_entries VALUES (1, 1, 'AGENT', NULL, 'INV-é', '2026-10-01T08:40:03+00:00', '{"id":"s3","n":0,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '075a6ac229933412983159bb39696e3175fb9244f669cff0a16f38ee6f91082d');
INSERT INTO anchorlog_entries VALUES (1, 2, 'SESSION', NULL, NULL, '2026-09-28T15:58:43+00:00', '{"id":"s7","n":1,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '51f0be9319001d89bf9890d9efc1904d690a8d303b391f724b5086c35449c6e3');
INSERT INTO anchorlog_entries VALUES (1, 3, 'DECISION', NULL, 'inv-é', '2026-09-30T08:14:41+00:00', '{"id":"s1","n":2,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '7223fda3f58143dc819fe4cd93f901a905af0a19aab57e86850c642688e09bf5');
INSERT INTO anchorlog_entries VALUES (1, 4, 'SESSION', NULL, 'INV-é', '2026-09-21T23:33:50+00:00', '{"id":"s4","n":3,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'b99075f2ece5cde6e1585b86c9f1efac1a115ff6c2702485fe71973be9b7457c');
INSERT INTO anchorlog_entries VALUES (1, 5, 'SESSION', NULL, 'INV-é', '2026-09-28T03:33:13+00:00', '{"id":"s3","n":4,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '72fb1eae0749a5ea36677fe1bf1e0ca7564cf4a31d6a1d59992052a50a31e13c');
INSERT INTO anchorlog_entries VALUES (1, 6, 'RUN', NULL, '1', '2026-10-01T04:54:35+00:00', '{"id":"s1","n":5,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'f335a7500d6c659cb4aeffe765ca8bf3572c49ebce7bd8aec1429fc7d6122126');
INSERT INTO anchorlog_entries VALUES (1, 7, 'SESSION', NULL, 'inv-é', '2026-09-28T21:55:54+00:00', '{"id":"s4","n":6,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'd84c40657584b85be868b06366b61ccf9390dd041630865271e4a5971ce37a3d');
INSERT INTO anchorlog_entries VALUES (1, 8, 'AGENT', NULL, 'inv-é', '2026-10-02T12:20:59+00:00', '{"id":"s2","n":7,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'a7125c7d9993ae26ed761c40e015d865a68913c2a3815753be1fa1685e890fae');
INSERT INTO anchorlog_entries VALUES (1, 9, 'AGENT', 0, '1', '2026-09-22T19:38:50+00:00', '{"id":"s3","n":8,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '63ec88d0a864ca01c18f4d9e5a56f4e36ce688746753ecf205cf8e7f0bde3169');
INSERT INTO anchorlog_entries VALUES (1, 10, 'RUN', 5, '1', '2026-10-02T03:44:43+00:00', '{"id":"s2","n":9,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '317632ae14218fd7d3b01b4c68b0fa08616fb6ecd4215374bf025f587c2aded5');
INSERT INTO anchorlog_entries VALUES (1, 11, 'DECISION', 7, NULL, '2026-09-26T08:11:09+00:00', '{"id":"s3","n":10,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '67357a1e0c43d0a4e60814637ab91763a3dcb56edb032258451f05f0b51ccab0');
INSERT INTO anchorlog_entries VALUES (1, 12, 'SESSION', NULL, 'inv-é', '2026-09-21T16:02:39+00:00', '{"id":"s0","n":11,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '3d2ab8c947cd3ecd3fa55fe1de45edab010ba7bb80321cc68e662e4884d3004b');
INSERT INTO anchorlog_entries VALUES (1, 13, 'SESSION', NULL, 'inv-é', '2026-09-27T21:19:21+00:00', '{"id":"s0","n":12,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '84db346ff84ed52939544a99c568df6e787aa5a7ec7f2544e8829c0a8a3662ab');
INSERT INTO anchorlog_entries VALUES (1, 14, 'RUN', 3, NULL, '2026-09-27T18:56:03+00:00', '{"id":"s2","n":13,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '656ca1a98c20f7031f7c0311fdb4bc130eb77f4afa3e0d5240049d02f19a4c11');
INSERT INTO anchorlog_entries VALUES (1, 15, 'AGENT', 3, NULL, '2026-09-23T21:15:11+00:00', '{"id":"s8","n":14,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'c7f09c44ef9ab0a2144a3913ee510381d5c7ff01d95f8ab1f3daacad4dd96902');
INSERT INTO anchorlog_entries VALUES (1, 16, 'RUN', 3, 'INV-é', '2026-09-25T00:55:29+00:00', '{"id":"s6","n":15,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '9edd0cab85cc11318f6901d04256b74674ab9a98030fe6895e1744dba6fb2a90');
INSERT INTO anchorlog_entries VALUES (1, 17, 'RUN', 3, NULL, '2026-10-02T13:05:05+00:00', '{"id":"s6","n":16,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'dd5c41b4f0527109b18d16d739dcc3e11f66b50ec3ac396974fff085f78d2c93');
INSERT INTO anchorlog_entries VALUES (1, 18, 'AGENT', NULL, '', '2026-09-30T15:00:21+00:00', '{"id":"s4","n":17,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '75de82840a68111c6c675d3f4e7b0c2178c105de3a6acc52ef4e5fa9117b8acc');
INSERT INTO anchorlog_entries VALUES (1, 19, 'AGENT', 7, NULL, '2026-09-28T01:56:35+00:00', '{"id":"s5","n":18,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '4927fe2a17da73393ac062a2ebade522269508adcaaa41df565cad94a3fe0135');
INSERT INTO anchorlog_entries VALUES (1, 20, 'AGENT', NULL, 'inv-é', '2026-09-26T07:41:18+00:00', '{"id":"s5","n":19,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '87cc581b1958f6409781669ab74d4738f360fc36e54d1d095275c825abac5920');
INSERT INTO anchorlog_entries VALUES (1, 21, 'AGENT', 5, NULL, '2026-10-02T16:40:27+00:00', '{"id":"s8","n":20,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '6b15d66ae5204dc7f89953ba1a051bd0ffa5c1435328ddbae6a6cc5fa48fb4a3');
INSERT INTO anchorlog_entries VALUES (1, 22, 'DECISION', NULL, NULL, '2026-09-26T04:09:27+00:00', '{"id":"s5","n":21,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '1325e3aad2832812fd06d3533f1faf54f16b25c5d4640b10119b5780d37b4378');
INSERT INTO anchorlog_entries VALUES (1, 23, 'AGENT', NULL, NULL, '2026-09-23T15:22:40+00:00', '{"id":"s0","n":22,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'fd1958fb133e9dede677c20dfd71c2d1967fbb0e05bd2ecb217fab66e444c0d6');
INSERT INTO anchorlog_entries VALUES (1, 24, 'DECISION', 4, 'INV-é', '2026-09-24T20:14:08+00:00', '{"id":"s2","n":23,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '5bf7f22c57225d488d6ab3304dae5274eb30bddec5f66121bf90a3a0ef685de9');
INSERT INTO anchorlog_entries VALUES (1, 25, 'DECISION', NULL, '1', '2026-09-23T10:05:18+00:00', '{"id":"s8","n":24,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '9b9120e1af9cfb83d7ddad6d5ecad387581ea365e01d74ad32a1ada55f73778c');
INSERT INTO anchorlog_entries VALUES (1, 26, 'RUN', NULL, NULL, '2026-09-25T22:30:43+00:00', '{"id":"s6","n":25,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '6709eec5cde168c05a1865625cdc668f7fd9d174ebb46d6642bd3ded717aad2a');
INSERT INTO anchorlog_entries VALUES (1, 27, 'SESSION', -1, NULL, '2026-09-28T13:22:24+00:00', '{"id":"s3","n":26,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '23ea1cce8a101774ce86b92f90979f230affb4c9c673b2e276e099ecdbe8d2e8');
INSERT INTO anchorlog_entries VALUES (1, 28, 'RUN', 3, '1', '2026-09-25T12:31:14+00:00', '{"id":"s5","n":27,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '3c50c2c890f54d9e402da6981de11bcddd625e2dbde033b7e94db4473a979efd');
INSERT INTO anchorlog_entries VALUES (1, 29, 'AGENT', 2, 'INV-é', '2026-09-29T10:36:48+00:00', '{"id":"s4","n":28,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'c650f25cd39915e43e2490ff501811269eeb74dc42a48a1fa78768b9c2c775b3');
INSERT INTO anchorlog_entries VALUES (1, 30, 'SESSION', 2, '01', '2026-10-02T16:53:27+00:00', '{"id":"s1","n":29,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '569a20bf7474dc0392628ae06bb4fe3441146799f77442b4633364c0146e24e5');
INSERT INTO anchorlog_entries VALUES (1, 31, 'AGENT', NULL, NULL, '2026-09-29T15:57:58+00:00', '{"id":"s7","n":30,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '6c7b3b7907d9688d61e31433b013ba1cca0127d4e1480991dc286e4d914b574c');
INSERT INTO anchorlog_entries VALUES (1, 32, 'RUN', NULL, 'inv-é', '2026-09-23T17:19:35+00:00', '{"id":"s4","n":31,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '9007c196620a6a1722054b2f010154618a8339e871a944e00ed58eb0fd90f0cf');
INSERT INTO anchorlog_entries VALUES (1, 33, 'AGENT', NULL, '1', '2026-09-26T04:21:52+00:00', '{"id":"s3","n":32,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'ef6ad4c79084e3d95152e9598cce9c6e7661754e647b124da13002cd7daa7c0e');
INSERT INTO anchorlog_entries VALUES (1, 34, 'RUN', NULL, NULL, '2026-09-27T14:09:19+00:00', '{"id":"s4","n":33,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'e20afb98dd7a3b3c844f3aeb0161b0ee913d431f20ee4c6399ee260071d98846');
INSERT INTO anchorlog_entries VALUES (1, 35, 'DECISION', 0, 'inv-é', '2026-09-25T10:01:35+00:00', '{"id":"s3","n":34,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'a303375a1a20e1edda2f39ae124eb1f7c8ce0f48628b30173fc99b2dc2d46739');
INSERT INTO anchorlog_entries VALUES (1, 36, 'AGENT', NULL, '1', '2026-09-30T00:19:01+00:00', '{"id":"s6","n":35,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '823af0a6c573951018bf9fc56439a7fc2b86003b05acf83ae025046efea11e93');
INSERT INTO anchorlog_entries VALUES (1, 37, 'RUN', NULL, 'INV-é', '2026-09-26T01:42:44+00:00', '{"id":"s0","n":36,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '9fe88ae88312508f65a78b61ae651e5323595fe22546ff1024cbcaaec4145b73');
INSERT INTO anchorlog_entries VALUES (1, 38, 'DECISION', NULL, NULL, '2026-09-27T03:10:39+00:00', '{"id":"s1","n":37,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'c938005cf947b7d80f816a3adbc66a56486285e82a0bb106c09a348a6d9a387f');
INSERT INTO anchorlog_entries VALUES (1, 39, 'SESSION', 3, NULL, '2026-09-29T15:06:57+00:00', '{"id":"s6","n":38,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '4f232eaf3599995d71040c961eb6c421ee3c9ecb6c6aecfcc1a129d9d5288e7c');
INSERT INTO anchorlog_entries VALUES (1, 40, 'SESSION', 7, NULL, '2026-09-24T12:50:06+00:00', '{"id":"s0","n":39,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '58bb179df819963de483e05a454b575d81bd83b7875a9d50f5c6c550f76f5616');
INSERT INTO anchorlog_entries VALUES (1, 41, 'AGENT', NULL, 'INV-é', '2026-10-02T02:17:09+00:00', '{"id":"s1","n":0,"text":"Añejo 🚀 \u0000   ''q'' \\"}', 'a0335abdc09ae74f4f7897acda1b5dd903d8b94e42337b4d8505d987ecb4a6d8');
INSERT INTO anchorlog_entries VALUES (1, 42, 'AGENT', NULL, '01', '2026-09-29T05:36:10+00:00', '{"id":"s8","n":1,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '1a7614ebf5581ffd09fce73e4d5d791c909ce4a0c4c4b77ea6eb003a86fecdef');
INSERT INTO anchorlog_entries VALUES (1, 43, 'RUN', 7, NULL, '2026-09-28T23:28:43+00:00', '{"id":"s7","n":2,"text":"Añejo 🚀 \u0000   ''q'' \\"}', '5f8d9913cbef8493612f43d925c6c24476328861e5c554fdc759e77c639a168b');
INSERT INTO anchorlog_journals VALUES (1, 'payables', false);
INSERT INTO anchorlog_keys VALUES (1, 'release 1', 41, 3);
INSERT INTO anchorlog_schema VALUES (1);
INSERT INTO anchorlog_sessions VALUES (1, 1428362282515873382, 2);
INSERT INTO anchorlog_sessions VALUES (1, 6594397231441799919, 4);
INSERT INTO anchorlog_sessions VALUES (1, 4693924676451629780, 5);
INSERT INTO anchorlog_sessions VALUES (1, 6594397231441799919, 7);
INSERT INTO anchorlog_sessions VALUES (1, -1434138332990230037, 12);
INSERT INTO anchorlog_sessions VALUES (1, -1434138332990230037, 13);
INSERT INTO anchorlog_sessions VALUES (1, 4693924676451629780, 27);
INSERT INTO anchorlog_sessions VALUES (1, -1676440512138124921, 30);
INSERT INTO anchorlog_sessions VALUES (1, 8207644334777146528, 39);
INSERT INTO anchorlog_sessions VALUES (1, -1434138332990230037, 40);
INSERT INTO anchorlog_tiles VALUES (1, 0, 0, '\x15086f7c258bca2c24d8cd50cf95b26ac90f513de9a38f04ef39a461fd064a74', '\xcaa486f019cca8c4387df13afff9b8b252eae59a03bee40a57a0ec1db7ed85bd1f59c11da7e8e834b50489767e31e468061787eaec856e26345c4071f132fc124a6936da58aa5a99f9608acbfcbb2181559b887bb6fea6606f0febd4e499b84e0662e174e96fb3f941453fa2229fab4a5ab91167bf38c1746a7b572bdae2b4ec168e1f85403eb2d905caa6bca6d8a16562101ffc9fe0c0326e2b6b98f1c8b81106992d95db3564429f5e7d31c3cef13631774c9b931b925054e3bb56e871d99d4172f5d5ef4711a3d929532a48e578dfdc78514e7fde81d2c798666c39270c075280add95a23d54cea7812766cc16ba4d8c510093ed28b57728d2d0c7e5101e266319bbd55c168ff2673395fd6b3cde1965fddeca81ec26e0829ed02a30fb916a53ddd582b9d28c8fab72ede74cd481644b74d6a975ef51d45b8d52d70b9a7ecc02e5dbe7da2f114847468d1766b74a8b6930ee28dfd036b3d25e0bda8f918e2ca2af2b362006f1a658812ebd65a620c25f72f138a4f751d0314f8503cc159354dfa1f07c384871acd27409b6bda3672fb53c99063ca7d80001a1b12a46545685b4453faab335da9c15bfc78e0049a798152a971fb1cbb78fa357c4f38690ba981bd22060494ff3362b07f434c63b7b24a454cb9add7d2714c83459e31c5437290912eccf8aa3017dda900abb1944973e185a1987eff18a56ac75df35b28aa2256217ffb1db0ec50437ce8f6ffeeb551c422518b649fa04cd385f750c4ca4aec54ee382ed2679cc5557f69b78b7cef87aff5c5b51eeeb1db4af53e756caaf8bf0916cac537f25ea2b20008b97b657b60a0dd83543f8be5e13cb740214315c3e8ef51bada07f0b81156dd7a098ee7873e7142c60a4774c2ba80bae92247cdfe8156b574e21c43d01b6f6c56a72b585b2880a5c641d3c9ee3d26db735aeb9fde1da9100d859debe7298509419bc428cb3bba587ac8b9cf9580992bd379452802b41e98c7b5fbdcb7b98f29b810440807346cbf64a2b21ec4d1a1f20cd88ac5b666667e17435dc9863f5668286d7b5dcba4129024b087dc0517163948552ada1aad2bc7b64f599b3af25e9c0e8220eeba918540b733b881f373bff7903b075a5d6addec2a6c9febdb80f67631c14adcaba3ca2b8661c85cc3c909af63f78ab3bf379243e7695e5c26d6d7d46c6db3d72edb572d0cfd7febb236de1a975d3b4a350b7964906e45fb2a36b81b31538a25caf558bfe2c91d86a9d3036c3f3793c4bab472b36a65e40fcb632c252abf6cdb04bc6e9fe692077e5319fb1de5012831cfd012d82c9c331cb0fde7219568364fe10c6564202ad05b6af704da781434d49515ca4b4836d352c9d39b386888e9f3e28bdc74adb4b7d9db2ba58a93053d57076def1061259b35f26db2e0a2d837679e677cbdcd7182ba18b64503cd85a3c3a4bc');
ALTER TABLE ONLY anchorlog_entries
    ADD CONSTRAINT anchorlog_entries_pkey PRIMARY KEY (journal, id);
ALTER TABLE ONLY anchorlog_gaps
    ADD CONSTRAINT anchorlog_gaps_pkey PRIMARY KEY (journal, number);
ALTER TABLE ONLY anchorlog_journals
    ADD CONSTRAINT anchorlog_journals_name_key UNIQUE (name);
ALTER TABLE ONLY anchorlog_journals
    ADD CONSTRAINT anchorlog_journals_pkey PRIMARY KEY (id);
ALTER TABLE ONLY anchorlog_keys
    ADD CONSTRAINT anchorlog_keys_pkey PRIMARY KEY (journal, name);
ALTER TABLE ONLY anchorlog_sessions
    ADD CONSTRAINT anchorlog_sessions_pkey PRIMARY KEY (journal, digest, id);
ALTER TABLE ONLY anchorlog_tiles
    ADD CONSTRAINT anchorlog_tiles_pkey PRIMARY KEY (journal, tier, place);
CREATE INDEX anchorlog_entries_invoice ON anchorlog_entries USING btree (journal, invoice, id) WHERE (invoice IS NOT NULL);
CREATE INDEX anchorlog_entries_kind ON anchorlog_entries USING btree (journal, kind, id);
CREATE INDEX anchorlog_entries_run ON anchorlog_entries USING btree (journal, run, id) WHERE (run IS NOT NULL);
CREATE TRIGGER anchorlog_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON anchorlog_entries FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();
CREATE TRIGGER anchorlog_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON anchorlog_gaps FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();
CREATE TRIGGER anchorlog_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON anchorlog_keys FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();
CREATE TRIGGER anchorlog_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON anchorlog_sessions FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();
CREATE TRIGGER anchorlog_append_only BEFORE DELETE OR UPDATE OR TRUNCATE ON anchorlog_tiles FOR EACH STATEMENT EXECUTE FUNCTION anchorlog_refuse();

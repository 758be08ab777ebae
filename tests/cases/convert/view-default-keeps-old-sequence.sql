-- Expected: the view's default is switched too, or the call is refused.
CREATE TABLE carts (id serial PRIMARY KEY, note text);
CREATE VIEW cart_list AS SELECT * FROM carts;
ALTER VIEW cart_list ALTER id SET DEFAULT nextval('carts_id_seq');
SELECT count(*) FROM snowflake_convert('carts', 'id', accept => '{*}');
INSERT INTO cart_list (note) VALUES ('x') RETURNING id;

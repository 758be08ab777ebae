const fs = require("node:fs");

exports.up = (knex) => knex.raw(fs.readFileSync("snowid-plain.sql", "utf8"));

exports.down = () => Promise.reject(new Error("docs/plain.md has the steps that remove snowid"));

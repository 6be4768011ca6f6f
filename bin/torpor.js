#!/usr/bin/env node
require("../dist/torpor.cjs");

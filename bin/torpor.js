#!/usr/bin/env node
import "../dist/torpor.js";

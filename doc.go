// Package dossier is an evidence and memory service for LLM pipelines and agents.
// Steps record what happened. Before a model call, [Service.Bundle] gives cited,
// prompt-ready text inside a token budget.
//
// This package is the one place that authorises, redacts, audits and opens
// transactions. HTTP, the command line and programs that embed the service all
// call the same methods. From the bottom up:
//
//   - record is the vocabulary: places, refs, facts, units and cards.
//   - internal/db is the record itself. Each scope has a version, and everything
//     that is kept outside SQL catches up to it before a read.
//   - embed makes vectors. contentstore and vectorstore hold postings and vectors,
//     and internal/rank scores both as one sum. internal/probe asks it a request's questions.
//   - bucket/ledger keeps facts, bucket/memory keeps units, golden keeps cards and
//     their review, and selector chooses among the cards.
//   - bucket builds a bundle from all of those, in stages.
package dossier

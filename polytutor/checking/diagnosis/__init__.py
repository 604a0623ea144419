"""Naming the slip in a wrong answer. Nothing here can change a mark.

| Module | Job |
|---|---|
| `trees` | A calculation as a tree, and its value with some branches replaced |
| `reading` | Python source read into such trees, without running it |
| `rules`, `slips` | The kinds of slip; each place in a tree where one can be made |
| `targets` | Each kind of answer as a row of numbers, which a slip's result can be compared with |
| `derived` | What every slip in one solution leads to |
| `pairs` | The searches for two slips in one answer |
| `likeness`, `evidence` | How like the student's code a slip is; whether it fits only by chance |
| `suspects` | Choosing among the slips that give an answer. Start reading here |
| `wording`, `messages` | Words for a place in a tree; telling the student |
"""

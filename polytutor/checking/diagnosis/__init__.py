"""Naming the slip in a wrong answer. Nothing here can change a mark.

| Module | Job |
|---|---|
| `trees` | A calculation as a tree, and its value with some branches replaced |
| `reading` | Python source read into such trees, without running it |
| `rules`, `slips` | The kinds of slip; each place in a tree where one can be made |
| `targets` | Each kind of answer as a row of numbers, which a slip's result can be compared with |
| `derived` | What every slip in one solution leads to, and which of them an answer shows |
| `likeness`, `wording` | How like the student's code a slip is; words for a place in a tree |
| `suspects`, `messages` | Choosing among the slips that give an answer; telling the student |
"""

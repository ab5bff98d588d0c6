"""Samples of independent draws and random functions, where no sum over them has a closed form.

bounds       a mean over samples, what a goal allows it to be, and the proof of a bound on it
events       an event about a sample in a plainer form, or as a union
hits         the number of draws that fall in a set
powers       the chance that each of s draws does something, against another such power
ranks        the symmetry of a sample: no draw is likelier than another to be among the best
tops         the chance that one entry is above those at some other places
rearranging  a sample in another order, cut short, or parted from its last draw
bests        the mean of the best score in a sample
deviations   Hoeffding's inequality with weights, Massart's lemma and McDiarmid's inequality
two_samples  the difference of two samples, and a test between two laws
learners     a hypothesis that is chosen after the sample, such as the one with the least empirical risk
picks        a variable that is surely picked from a sample
advice       a guess that knows the truth only through a short message
queries      the answer to the next query, and a search for a hidden target under any prior
asked        the queries as a set of points: a target that they do not depend on, and where two runs part
comparing    the average function, two runs of one algorithm, and two priors
without_runs a trace as a sample, for the methods that need a sum as it was written
priors       a random function whose law is only described by assumptions
"""

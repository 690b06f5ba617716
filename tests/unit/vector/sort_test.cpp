#include "vector/model.h"

using namespace AscendC;

namespace {

struct Scored {
    float score;
    size_t at; /* where its record lies, or its position */
};

void sort_descending(std::vector<Scored> &entries, size_t run) {
    for (auto first = entries.begin(); first != entries.end(); first += static_cast<ptrdiff_t>(run))
        std::stable_sort(first, first + static_cast<ptrdiff_t>(run),
                         [](Scored left, Scored right) { return left.score > right.score; });
}

/* Few values, so that many are equal. */
template <typename T> void fill_scores(Model &model, int region) {
    model.fill<T>(region, [&] { return static_cast<T>(static_cast<float>(model.below(40)) / 4 - 5); });
}

/* Sorts into the first operand, and extracts from there into the fourth and fifth. */
template <typename T> void check_pairs() {
    for (int seed = 0; seed < TRIALS; seed++) {
        Model model("Sort", seed, 64);
        Trial &trial = model.trial;
        trial.mode = seed % 3;
        trial.repeats = 1 + model.below(20);
        model.reads_are_exact = false;
        fill_scores<T>(model, 1);
        std::vector<Scored> entries(32 * trial.repeats);
        for (size_t i = 0; i < entries.size(); i++)
            entries[i] = {static_cast<float>(model.read<T>(trial.offset[1] + sizeof(T) * i)), i};
        sort_descending(entries, trial.mode == 2 ? entries.size() : 32);
        for (size_t i = 0; i < entries.size(); i++) {
            model.write<uint32_t>(trial.offset[0] + 8 * i, 0);
            model.write(trial.offset[0] + 8 * i, static_cast<T>(entries[i].score));
            model.copy(trial.offset[0] + 8 * i + 4, trial.offset[2] + 4 * entries[i].at, 4);
            model.copy(trial.offset[3] + sizeof(T) * i, trial.offset[0] + 8 * i, sizeof(T));
            model.copy(trial.offset[4] + 4 * i, trial.offset[0] + 8 * i + 4, 4);
        }
        assert_null(model.check(KERNEL {
            LocalTensor<T> concat;
            Concat(concat, b.at<T>(1), b.at<T>(3), 2 * b.repeats);
            if (b.mode == 0)
                Sort32(b.at<T>(0), b.at<T>(1), b.at<uint32_t>(2), b.repeats);
            else if (b.mode == 1)
                Sort<T, false>(b.at<T>(0), concat, b.at<uint32_t>(2), b.at<T>(3), b.repeats);
            else
                Sort<T, true>(b.at<T>(0), concat, b.at<uint32_t>(2), b.at<T>(3), b.repeats);
            Extract(b.at<T>(3), b.at<uint32_t>(4), b.at<T>(0), b.repeats);
        }));
    }
}

/* The lists lie one after another in the second operand. */
template <typename T, bool proposals> void check_merge() {
    constexpr size_t record = proposals ? 8 * sizeof(T) : 8, score = proposals ? 4 * sizeof(T) : 0;
    for (int seed = 0; seed < TRIALS; seed++) {
        Model model("MrgSort", seed, 64);
        Trial &trial = model.trial;
        model.soc = proposals ? "Ascend310P3" : "Ascend910B1";
        model.reads_are_exact = false;
        trial.mode = model.below(2);
        bool stops_early = trial.mode;
        unsigned lists = trial.count = 2 + model.below(3);
        trial.repeats = lists == 4 && !stops_early ? 1 + model.below(3) : 1;
        for (uint32_t &length : trial.option)
            length = 1 + model.below(seed % 4 == 1 && trial.repeats == 1 ? 70 : 18);
        uint16_t taken[4] = {};
        for (size_t repeat = 0, done = 0; repeat < trial.repeats; repeat++) {
            std::vector<Scored> entries;
            size_t starts[4] = {};
            for (unsigned list = 0; list < lists; list++) {
                float value = 4;
                starts[list] = entries.size();
                for (uint32_t i = 0; i < trial.option[list]; i++) {
                    value -=
                        static_cast<float>(model.below(3)) - (seed % 8 == 2); // some lists are not sorted
                    model.preset(trial.offset[1] + (done + entries.size()) * record + score,
                                 static_cast<T>(value));
                    entries.push_back({value, entries.size()});
                }
            }
            std::fill(taken, taken + 4, 0);
            for (size_t i = 0; i < entries.size(); i++) {
                auto head = [&](unsigned each) {
                    return taken[each] < trial.option[each] ? entries[starts[each] + taken[each]].score
                                                            : -1e9f;
                };
                unsigned list = 0;
                for (unsigned other = 1; other < lists; other++)
                    list = head(other) > head(list) ? other : list;
                model.copy(trial.offset[0] + (done + i) * record,
                           trial.offset[1] + (done + starts[list] + taken[list]) * record, record);
                if (++taken[list] == trial.option[list] && stops_early)
                    break;
            }
            done += entries.size();
        }
        for (int list = 0; list < 4; list++)
            model.write_by_scalar_unit(trial.offset[3] + 2 * list, taken[list]);
        assert_null(model.check(KERNEL {
            LocalTensor<T> starts[4];
            uint16_t lengths[4], counts[4];
            for (uint32_t list = 0, first = 0; list < 4; first += lengths[list++]) {
                lengths[list] = static_cast<uint16_t>(b.option[list]);
                if (list < b.count)
                    starts[list] = b.at<T>(1)[first * record / sizeof(T)];
            }
            const MrgSort4Info info(lengths, b.mode, static_cast<uint16_t>((1 << b.count) - 1), b.repeats);
            if (proposals)
                MrgSort4(b.at<T>(0), {starts[0], starts[1], starts[2], starts[3]}, info);
            else
                MrgSort(b.at<T>(0), {starts[0], starts[1], starts[2], starts[3]}, info);
            GetMrgSortResult(counts[0], counts[1], counts[2], counts[3]);
            for (uint32_t list = 0; list < 4; list++)
                b.at<uint16_t>(3).SetValue(list, counts[list]);
        }));
    }
}

/* Puts the second operand's scores into the third's proposals, sorts those, and extracts a field to the
 * fourth. */
template <typename T> void check_proposals() {
    constexpr size_t size = sizeof(T);
    for (int seed = 0; seed < TRIALS; seed++) {
        Model model("RpSort16", seed, 64);
        Trial &trial = model.trial;
        model.soc = "Ascend310P3";
        trial.mode = model.below(6);
        fill_scores<T>(model, 1);
        std::vector<Scored> entries(16 * trial.repeats);
        for (size_t i = 0; i < entries.size(); i++) {
            entries[i] = {static_cast<float>(model.read<T>(trial.offset[1] + size * i)),
                          trial.offset[2] + 8 * size * i};
            model.write(entries[i].at + 4 * size, static_cast<T>(entries[i].score));
        }
        sort_descending(entries, 16);
        for (size_t i = 0; i < entries.size(); i++) {
            model.copy(trial.offset[0] + 8 * size * i, entries[i].at, 8 * size);
            model.copy(trial.offset[3] + size * i, trial.offset[0] + (8 * i + trial.mode) * size, size);
        }
        assert_null(model.check(KERNEL {
            ProposalConcat(b.at<T>(2), b.at<T>(1), b.repeats, 4);
            RpSort16(b.at<T>(0), b.at<T>(2), b.repeats);
            ProposalExtract(b.at<T>(3), b.at<T>(0), b.repeats, b.mode);
        }));
    }
}

} // namespace

UNIT_TEST(pairs_are_sorted_stably_and_extracted) {
    check_pairs<half>();
    check_pairs<float>();
}

UNIT_TEST(lists_are_merged) {
    check_merge<half, false>();
    check_merge<float, false>();
    check_merge<half, true>();
}

UNIT_TEST(proposals_are_filled_sorted_and_extracted) {
    check_proposals<half>();
    check_proposals<float>();
}

int main() {
    const CMUnitTest tests[] = {
        cmocka_unit_test(pairs_are_sorted_stably_and_extracted),
        cmocka_unit_test(lists_are_merged),
        cmocka_unit_test(proposals_are_filled_sorted_and_extracted),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
